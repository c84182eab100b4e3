#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cuda/batch/block_stats_ring.h"
#include "cuda/batch/fft_filter.h"
#include "cuda/batch/flight.h"
#include "cuda/batch/work_list.h"
#include "cuda/batch/workspace.h"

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

// The stages of the analysis on the GPU: turns a batch's jobs into each launch's tasks, gives every frame its
// room in the workspace, and launches the kernels in order. One thread at a time.
class BatchPlan {
 public:
  BatchPlan(const Workspace& workspace, BlockStatsRing& block_stats_ring);
  ~BatchPlan();

  // The most that seal() writes for a batch of so many frames.
  std::size_t table_bytes(std::size_t frames) const;

  // These four make one batch, in this order. `pixels` is the job's frame as kernels reach it.
  void start(Scope scope);
  void add(const FrameJob& job, const std::uint8_t* pixels);
  void seal(TableWriter& writer);
  // `fft` is null unless needs_fft(). It calls `ended` after the last launch of each stage that has work.
  void launch(const ResultBlock& results, const FftFilter* fft, cudaStream_t stream,
              const std::function<void(Stage)>& ended) const;

  bool needs_fft() const { return !fft_filters_.empty(); }

  std::vector<int> sampled_jobs;
  std::vector<PictureSites> pictures;

 private:
  struct Lists;

  std::uint8_t* take_bytes(std::size_t bytes);
  FrameView analysed(const FrameJob& job, FrameView source);
  void add_filter(const FrameJob& job, Luma from, std::uint8_t* to);
  void add_background(const FrameJob& job, FrameView frame);
  void add_edges_and_blobs(const FrameJob& job, Luma luma);
  void add_block_stats(FrameView source, int factor, Luma luma);

  const Workspace& workspace_;
  BlockStatsRing& block_stats_ring_;
  const std::unique_ptr<Lists> lists_;
  std::vector<FilterTask> fft_filters_;
  Scope scope_ = Scope::whole_analysis;
  int jobs_ = 0;
  bool filters_ = false;
  std::size_t next_byte_ = 0;
  std::uint32_t next_word_ = 0;
};

}  // namespace ocelli::cuda
