#pragma once

#include <cuda_runtime_api.h>

#include <array>

#include "cuda/kernels/tensor.h"
#include "vision/network/candidates.h"
#include "vision/network/network.h"

// The two ends of a network: from frames to its input, and from its heads to candidates.
namespace ocelli::cuda {

inline constexpr int max_batch_looks = 64;

struct Cut {
  const std::uint8_t* frame = nullptr;  // in device or pinned memory
  FrameLayout layout;
  Letterbox letterbox;
  const std::uint32_t* hidden = nullptr;  // null, or a bit plane of the network's input on the device
};

// It travels as the kernel's argument, so it waits behind no upload of frames.
struct CutTask {
  TensorView to;
  int side = 1;  // these three are the network's focus
  int place_count = 1;
  std::array<Focus::Place, Focus::max_places> places{};
  int looks = 0;
  std::array<Cut, max_batch_looks> cuts{};
};

void cut_looks(const CutTask& task, cudaStream_t stream);

struct HeadViews {
  TensorView box;
  TensorView objectness;
  TensorView labels;
};

struct CandidatesTask {
  HeadViews views;
  int head = 0;
  int labels = 0;
  int* counts = nullptr;            // on the device, for each look; it goes on from what they hold
  Candidate* candidates = nullptr;  // in pinned memory; only those found cross the link
  int room = 0;                     // for each look, which is enough for every cell of every head
};

void find_candidates(const CandidatesTask& task, int looks, cudaStream_t stream);

// Moves the counts to pinned memory, and leaves zeros for the next batch.
void hand_over_counts(int* counts, int* to, cudaStream_t stream);

}  // namespace ocelli::cuda
