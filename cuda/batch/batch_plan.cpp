#include "cuda/batch/batch_plan.h"

#include <array>
#include <utility>

#include "cuda/batch/gpu_model.h"
#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/blobs.h"
#include "cuda/kernels/block_stats.h"
#include "cuda/kernels/canny.h"
#include "cuda/kernels/filter.h"
#include "cuda/kernels/hysteresis.h"
#include "cuda/kernels/ignore.h"
#include "cuda/kernels/mog2.h"
#include "cuda/kernels/morphology.h"
#include "cuda/kernels/robust.h"
#include "cuda/kernels/shrink.h"
#include "vision/canny_thresholds.h"

namespace ocelli::cuda {

// A list for each launch.
struct BatchPlan::Lists {
  Lists() {
    for (auto& list : direct_filters) list = &all.make<FilterTask>();
  }

  WorkLists all;
  WorkList<ShrinkTask>& shrinks = all.make<ShrinkTask>(2);  // luma and chroma
  WorkList<ThumbnailTask>& thumbnails = all.make<ThumbnailTask>();
  std::array<WorkList<FilterTask>*, direct_filter_paths> direct_filters{};
  WorkList<AdaptiveTask>& adaptive_models = all.make<AdaptiveTask>();
  WorkList<Mog2Task>& mog2_models = all.make<Mog2Task>();
  WorkList<RobustTask>& robust_models = all.make<RobustTask>();
  WorkList<RidgeTask>& l1_ridges = all.make<RidgeTask>();
  WorkList<RidgeTask>& l2_ridges = all.make<RidgeTask>();
  WorkList<PlaneTask>& planes = all.make<PlaneTask>();
  WorkList<IgnoreTask>& ignores = all.make<IgnoreTask>();
  WorkList<BlockStatsTask>& samples = all.make<BlockStatsTask>();
};

BatchPlan::BatchPlan(const Workspace& workspace, BlockStatsRing& block_stats_ring)
    : workspace_(workspace), block_stats_ring_(block_stats_ring), lists_(std::make_unique<Lists>()) {}
BatchPlan::~BatchPlan() = default;

std::size_t BatchPlan::table_bytes(std::size_t frames) const {
  return lists_->all.table_bytes(frames);
}

void BatchPlan::start(Scope scope) {
  scope_ = scope;
  jobs_ = 0;
  filters_ = false;
  next_byte_ = 0;
  next_word_ = first_frame_word;
  fft_filters_.clear();
  sampled_jobs.clear();
  pictures.clear();
}

void BatchPlan::add(const FrameJob& job, const std::uint8_t* pixels) {
  const FrameView source{pixels, job.frame.layout, Memory::device};
  const FrameView frame = analysed(job, source);
  const Luma luma{frame.data, frame.layout.size};
  add_background(job, frame);
  if (scope_ == Scope::whole_analysis) {
    add_edges_and_blobs(job, luma);
    if (job.block_stats) add_block_stats(source, job.model->shape().factor, luma);
    if (job.pictures.any()) {
      std::uint8_t* thumbnail = workspace_.thumbnails.data() + pictures.size() * thumbnail_layout.bytes();
      if (job.pictures.thumbnail) lists_->thumbnails.add({{pixels, job.frame.layout.size}, thumbnail});
      pictures.push_back({jobs_, frame.layout, luma.data, frame.chroma(), workspace_.mask.data() + next_word_,
                          workspace_.edges.data() + next_word_, thumbnail});
    }
  }
  next_word_ += luma.words();
  ++jobs_;
}

void BatchPlan::seal(TableWriter& writer) {
  lists_->all.seal(writer);
}

void BatchPlan::launch(const ResultBlock& results, const FftFilter* fft, cudaStream_t stream,
                       const std::function<void(Stage)>& ended) const {
  const Lists& lists = *lists_;
  if (lists.shrinks.work().count > 0 || lists.thumbnails.work().count > 0) {
    shrink(lists.shrinks.work(), stream);
    make_thumbnails(lists.thumbnails.work(), stream);
    ended(Stage::shrink);
  }
  if (filters_) {
    for (int path = 0; path < direct_filter_paths; ++path) {
      filter_directly(static_cast<FilterPath>(path), lists.direct_filters.at(path)->work(), stream);
    }
    if (fft) fft->filter(fft_filters_);
    ended(Stage::filter);
  }
  update_adaptive(lists.adaptive_models.work(), stream);
  update_mog2(lists.mog2_models.work(), stream);
  update_robust(lists.robust_models.work(), stream);
  ended(Stage::background);
  if (scope_ == Scope::background_only) return;

  const Work<PlaneTask>& planes = lists.planes.work();
  find_ridges_l1(lists.l1_ridges.work(), stream);
  find_ridges_l2(lists.l2_ridges.work(), stream);
  follow_edges(planes, workspace_.weak.data(), workspace_.edges.data(),
               workspace_.forest(results.listed_edge_words()), results.counts(), stream);
  ended(Stage::edges);
  open_and_close(planes, workspace_.raw_mask.data(), workspace_.mask.data(), stream);
  clear_ignored(lists.ignores.work(), stream);
  ended(Stage::morphology);
  const BlobScratch scratch{workspace_.forest(results.listed_mask_words()), workspace_.extents.data(),
                            workspace_.roots.data()};
  find_blobs(planes, workspace_.mask.data(), scratch, results.counts(), results.blobs(), stream);
  take_samples(lists.samples.work(), stream);
  ended(Stage::blobs);
}

std::uint8_t* BatchPlan::take_bytes(std::size_t bytes) {
  return workspace_.frames.data() + std::exchange(next_byte_, next_byte_ + bytes);
}

FrameView BatchPlan::analysed(const FrameJob& job, FrameView source) {
  const ModelShape& shape = job.model->shape();
  const bool filtered = job.settings->filter.kind != FilterKind::none;
  if (shape.factor == 1 && !filtered) return source;

  const FrameLayout layout{shape.analysis(), source.layout.format};
  const MutableFrameView frame{take_bytes(layout.bytes()), layout, Memory::device};
  const auto from_pitch = static_cast<int>(source.layout.pitch_bytes());
  const auto to_pitch = static_cast<int>(layout.pitch_bytes());
  const std::uint8_t* luma = source.luma();
  if (shape.factor > 1) {
    std::uint8_t* small = filtered ? take_bytes(layout.luma_bytes()) : frame.luma();
    lists_->shrinks.add(
        {luma, small, source.layout.size, layout.size, from_pitch, to_pitch, shape.factor, 1});
    luma = small;
  }
  if (filtered) add_filter(job, {luma, layout.size}, frame.luma());
  // Of the stages, only the robust model reads colour.
  const bool colour = job.pictures.analysed || shape.background == BackgroundModel::robust;
  if (colour && layout.format == PixelFormat::nv12) {
    lists_->shrinks.add({source.chroma(), frame.chroma(), source.layout.chroma_size(), layout.chroma_size(),
                         from_pitch, to_pitch, shape.factor, 2});
  }
  return frame;
}

void BatchPlan::add_filter(const FrameJob& job, Luma from, std::uint8_t* to) {
  FilterTask task = static_cast<GpuModel*>(job.model)->filter_task(job.settings->filter);
  filters_ = true;
  task.from = from;
  task.to = to;
  if (task.shape.path == FilterPath::fft) {
    fft_filters_.push_back(task);
  } else {
    lists_->direct_filters.at(static_cast<std::size_t>(task.shape.path))->add(task);
  }
}

void BatchPlan::add_background(const FrameJob& job, FrameView frame) {
  const Luma luma{frame.data, frame.layout.size};
  auto& model = *static_cast<GpuModel*>(job.model);
  const BackgroundSettings& settings = job.settings->background;
  const ModelAge& age = model.advance(job.time);
  std::uint32_t* mask = workspace_.raw_mask.data() + next_word_;
  switch (model.shape().background) {
    case BackgroundModel::robust:
      return lists_->robust_models.add(
          RobustTask::of(frame, model.state(), mask,
                         robust::step_for(settings.robust, age, model.cell_limits(*job.settings))));
    case BackgroundModel::adaptive:
      return lists_->adaptive_models.add(
          {luma, model.state(), mask, adaptive::step_for(settings.adaptive, age)});
    case BackgroundModel::mog2:
      return lists_->mog2_models.add({luma, model.state(), mask, mog2::step_for(settings.mog2, age)});
  }
}

void BatchPlan::add_edges_and_blobs(const FrameJob& job, Luma luma) {
  const AnalysisSettings& settings = *job.settings;
  const auto [low, high] = canny_thresholds(settings.edges);
  (settings.edges.l2_gradient ? lists_->l2_ridges : lists_->l1_ridges)
      .add({luma, workspace_.weak.data() + next_word_, workspace_.edges.data() + next_word_, low, high});
  lists_->planes.add({next_word_, luma.size, settings.morphology.open_radius,
                      settings.morphology.close_radius, min_blob_pixels(settings.motion, luma.size)});
  if (const std::uint32_t* ignored = static_cast<GpuModel*>(job.model)->ignored(settings)) {
    lists_->ignores.add({workspace_.mask.data() + next_word_, ignored, luma.words()});
  }
}

void BatchPlan::add_block_stats(FrameView source, int factor, Luma luma) {
  lists_->samples.add({luma, workspace_.edges.data() + next_word_, workspace_.mask.data() + next_word_,
                       source.layout.format == PixelFormat::nv12 ? source.chroma() : nullptr,
                       static_cast<int>(source.layout.pitch_bytes()), factor, block_stats_ring_.reserve()});
  sampled_jobs.push_back(jobs_);
}

}  // namespace ocelli::cuda
