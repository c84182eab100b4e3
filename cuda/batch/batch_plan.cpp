#include "cuda/batch/batch_plan.h"

#include <utility>

#include "cuda/batch/gpu_model.h"
#include "vision/canny_thresholds.h"

namespace ocelli::cuda {

void BatchPlan::start(Scope scope) {
  scope_ = scope;
  jobs_ = 0;
  filters_ = false;
  next_byte_ = 0;
  next_word_ = first_frame_word;
  fft_filters.clear();
  surveyed_jobs.clear();
  pictures.clear();
}

void BatchPlan::add(const FrameJob& job, const std::uint8_t* pixels) {
  const FrameView source{pixels, job.frame.layout, Memory::device};
  const FrameView frame = analysed(job, source);
  const Luma luma{frame.data, frame.layout.size};
  add_background(job, frame);
  if (scope_ == Scope::whole_analysis) {
    add_edges_and_blobs(job, luma);
    if (job.survey) add_survey(source, job.model->shape().factor, luma);
    if (job.pictures.any()) {
      std::uint8_t* thumbnail = workspace_.thumbnails.data() + pictures.size() * thumbnail_layout.bytes();
      if (job.pictures.thumbnail) thumbnails.add({{pixels, job.frame.layout.size}, thumbnail});
      pictures.push_back({jobs_, frame.layout, luma.data, frame.chroma(), workspace_.mask.data() + next_word_,
                          workspace_.edges.data() + next_word_, thumbnail});
    }
  }
  next_word_ += luma.words();
  ++jobs_;
}

void BatchPlan::seal(TableWriter& writer) {
  const auto seal_all = [&](auto&... lists) { (lists.seal(writer), ...); };
  seal_all(shrinks, thumbnails, adaptive_models, mog2_models, robust_models, l1_ridges, l2_ridges, planes,
           ignores, surveys);
  for (auto& list : direct_filters) list.seal(writer);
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
    shrinks.add({luma, small, source.layout.size, layout.size, from_pitch, to_pitch, shape.factor, 1});
    luma = small;
  }
  if (filtered) add_filter(job, {luma, layout.size}, frame.luma());
  // Of the stages, only the robust model reads colour.
  const bool colour = job.pictures.analysed || shape.background == BackgroundModel::robust;
  if (colour && layout.format == PixelFormat::nv12) {
    shrinks.add({source.chroma(), frame.chroma(), source.layout.chroma_size(), layout.chroma_size(),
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
    fft_filters.push_back(task);
  } else {
    direct_filters.at(static_cast<std::size_t>(task.shape.path)).add(task);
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
      return robust_models.add(
          RobustTask::of(frame, model.state(), mask, robust::step_for(settings.robust, age)));
    case BackgroundModel::adaptive:
      return adaptive_models.add({luma, model.state(), mask, adaptive::step_for(settings.adaptive, age)});
    case BackgroundModel::mog2:
      return mog2_models.add({luma, model.state(), mask, mog2::step_for(settings.mog2, age)});
  }
}

void BatchPlan::add_edges_and_blobs(const FrameJob& job, Luma luma) {
  const AnalysisSettings& settings = *job.settings;
  const auto [low, high] = canny_thresholds(settings.edges);
  (settings.edges.l2_gradient ? l2_ridges : l1_ridges)
      .add({luma, workspace_.weak.data() + next_word_, workspace_.edges.data() + next_word_, low, high});
  planes.add({next_word_, luma.size, settings.morphology.open_radius, settings.morphology.close_radius,
              min_blob_pixels(settings.motion, luma.size)});
  if (const std::uint32_t* ignored = static_cast<GpuModel*>(job.model)->ignored(settings)) {
    ignores.add({workspace_.mask.data() + next_word_, ignored, luma.words()});
  }
}

void BatchPlan::add_survey(FrameView source, int factor, Luma luma) {
  surveys.add({luma, workspace_.edges.data() + next_word_, workspace_.mask.data() + next_word_,
               source.layout.format == PixelFormat::nv12 ? source.chroma() : nullptr,
               static_cast<int>(source.layout.pitch_bytes()), factor, survey_ring_.reserve()});
  surveyed_jobs.push_back(jobs_);
}

}  // namespace ocelli::cuda
