#pragma once

#include <array>
#include <memory>
#include <utility>
#include <vector>

#include "cuda/batch/block_stats_ring.h"
#include "cuda/kernels/planes.h"
#include "cuda/runtime/memory.h"
#include "cuda/runtime/stream.h"
#include "vision/device.h"

namespace ocelli::cuda {

// A batch's results, as one block that is cleared in part and copied in one piece.
struct ResultBlock {
  static constexpr std::size_t header_bytes = 16;

  std::byte* start = nullptr;
  std::size_t frames = 0;

  int* listed_edge_words() const { return reinterpret_cast<int*>(start); }
  int* listed_mask_words() const { return listed_edge_words() + 1; }
  FrameCounts* counts() const { return reinterpret_cast<FrameCounts*>(start + header_bytes); }
  PackedBlob* blobs() const { return reinterpret_cast<PackedBlob*>(start + counter_bytes()); }
  std::size_t counter_bytes() const { return header_bytes + frames * sizeof(FrameCounts); }
  std::size_t bytes() const { return counter_bytes() + frames * max_blobs * sizeof(PackedBlob); }
};

// What one batch keeps to itself from submission until it is collected.
struct Flight {
  Flight(std::size_t table_bytes, std::size_t max_frames);

  const Event& end_of(Stage stage) const { return stage_ends.at(static_cast<std::size_t>(stage)); }

  // Waits for the download to end, and takes its block statistics out of the ring unless it has already.
  void land(BlockStatsRing& ring);
  // Both once it has landed. `previous` is the batch before it, if there was one.
  void read_results(std::vector<FrameResult>& results);
  BatchTimings timings(const Flight* previous) const;

  PinnedBuffer<std::byte> host_tables;
  DeviceBuffer<std::byte> device_tables;
  DeviceBuffer<std::byte> device_results;
  PinnedBuffer<std::byte> host_results;

  Event upload_start;
  Event compute_start;
  std::array<Event, stage_names.size()> stage_ends;

  std::size_t frames = 0;
  Scope scope = Scope::whole_analysis;
  std::size_t upload_bytes = 0;
  std::vector<Stage> computed;  // the stages that had work, in order
  std::vector<std::pair<int, std::shared_ptr<const Pictures>>> pictures;  // by job
  std::vector<int> sampled_jobs;
  std::vector<std::shared_ptr<const BlockStats>> samples;  // of those jobs
};

}  // namespace ocelli::cuda
