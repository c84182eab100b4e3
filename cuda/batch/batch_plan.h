#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "cuda/batch/survey_ring.h"
#include "cuda/batch/work_list.h"
#include "cuda/batch/workspace.h"
#include "cuda/kernels/adaptive.h"
#include "cuda/kernels/canny.h"
#include "cuda/kernels/filter.h"
#include "cuda/kernels/ignore.h"
#include "cuda/kernels/mog2.h"
#include "cuda/kernels/robust.h"
#include "cuda/kernels/shrink.h"
#include "cuda/kernels/survey.h"

namespace ocelli::cuda {

// Where a frame's pictures lie once its batch has been computed, until the next one is.
struct PictureSites {
  int job = 0;
  FrameLayout analysed;
  const std::uint8_t* luma = nullptr;
  const std::uint8_t* chroma = nullptr;
  const std::uint32_t* mask = nullptr;
  const std::uint32_t* edges = nullptr;
  const std::uint8_t* thumbnail = nullptr;
};

// Turns a batch's jobs into each launch's tasks, and gives every frame its room in the workspace.
class BatchPlan {
 public:
  // The most that seal() writes for one frame: a task and its first unit, for each stage.
  static constexpr std::size_t frame_table_bytes =
      2 * sizeof(ShrinkTask) + sizeof(ThumbnailTask) + sizeof(FilterTask) +
      std::max(sizeof(Mog2Task), sizeof(RobustTask)) + sizeof(RidgeTask) + sizeof(PlaneTask) +
      sizeof(IgnoreTask) + sizeof(SurveyTask) + 9 * sizeof(int);
  static constexpr std::size_t table_padding_bytes = 1024;

  BatchPlan(const Workspace& workspace, SurveyRing& survey_ring)
      : workspace_(workspace), survey_ring_(survey_ring) {}

  void start(Scope scope);
  // `pixels` is the job's frame as kernels reach it.
  void add(const FrameJob& job, const std::uint8_t* pixels);
  void seal(TableWriter& writer);
  bool filters() const { return filters_; }

  WorkList<ShrinkTask> shrinks;
  WorkList<ThumbnailTask> thumbnails;
  std::array<WorkList<FilterTask>, direct_filter_paths> direct_filters;
  std::vector<FilterTask> fft_filters;
  WorkList<AdaptiveTask> adaptive_models;
  WorkList<Mog2Task> mog2_models;
  WorkList<RobustTask> robust_models;
  WorkList<RidgeTask> l1_ridges;
  WorkList<RidgeTask> l2_ridges;
  WorkList<PlaneTask> planes;
  WorkList<IgnoreTask> ignores;
  WorkList<SurveyTask> surveys;
  std::vector<int> surveyed_jobs;
  std::vector<PictureSites> pictures;

 private:
  std::uint8_t* take_bytes(std::size_t bytes);
  FrameView analysed(const FrameJob& job, FrameView source);
  void add_filter(const FrameJob& job, Luma from, std::uint8_t* to);
  void add_background(const FrameJob& job, FrameView frame);
  void add_edges_and_blobs(const FrameJob& job, Luma luma);
  void add_survey(FrameView source, int factor, Luma luma);

  const Workspace& workspace_;
  SurveyRing& survey_ring_;
  Scope scope_ = Scope::whole_analysis;
  int jobs_ = 0;
  bool filters_ = false;
  std::size_t next_byte_ = 0;
  std::uint32_t next_word_ = 0;
};

}  // namespace ocelli::cuda
