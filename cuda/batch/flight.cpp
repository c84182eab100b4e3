#include "cuda/batch/flight.h"

#include <algorithm>

namespace ocelli::cuda {

Flight::Flight(std::size_t table_bytes, std::size_t max_frames)
    : host_tables(table_bytes),
      device_tables(table_bytes),
      device_results(ResultBlock{.frames = max_frames}.bytes()),
      host_results(device_results.size()) {
  stage_ends.at(static_cast<std::size_t>(Stage::download)) = Event(Event::Use::waiting);
}

void Flight::land(BlockStatsRing& ring) {
  end_of(Stage::download).wait();
  while (samples.size() < sampled_jobs.size()) samples.push_back(ring.read());
}

void Flight::read_results(std::vector<FrameResult>& results) {
  const ResultBlock block{host_results.data(), frames};
  results.resize(frames);
  for (std::size_t i = 0; i < frames; ++i) {
    const FrameCounts counts = scope == Scope::whole_analysis ? block.counts()[i] : FrameCounts{};
    FrameResult& result = results[i];
    result.blob_count = counts.blobs;
    result.foreground_pixels = counts.foreground_pixels;
    result.edge_pixels = counts.edge_pixels;
    result.pictures = nullptr;
    result.block_stats = nullptr;
    result.blobs.clear();
    for (const PackedBlob& blob :
         std::span(block.blobs() + i * max_blobs, std::min(counts.blobs, max_blobs))) {
      result.blobs.push_back({{blob.x, blob.y, blob.width, blob.height}, blob.pixels});
    }
  }
  for (auto& [job, fetched] : pictures) results[job].pictures = std::move(fetched);
  pictures.clear();
  for (std::size_t i = 0; i < samples.size(); ++i)
    results[sampled_jobs[i]].block_stats = std::move(samples[i]);
  samples.clear();
}

BatchTimings Flight::timings(const Flight* previous) const {
  BatchTimings timings;
  timings.upload_bytes = upload_bytes;
  timings[Stage::upload] = end_of(Stage::upload).since(upload_start);
  const Event* mark = &compute_start;
  for (const Stage stage : computed) {
    timings[stage] = end_of(stage).since(*mark);
    timings.busy += timings[stage];
    mark = &end_of(stage);
  }
  timings[Stage::download] = end_of(Stage::download).since(*mark);

  if (previous && upload_bytes > 0) {
    const Seconds begin = std::max(previous->compute_start.since(upload_start), Seconds{});
    const Seconds end =
        std::min(previous->end_of(previous->computed.back()).since(upload_start), timings[Stage::upload]);
    timings.upload_overlap = std::max(end - begin, Seconds{});
  }
  return timings;
}

}  // namespace ocelli::cuda
