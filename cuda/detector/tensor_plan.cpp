#include "cuda/detector/tensor_plan.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace ocelli::cuda {
namespace {

// cuBLAS and cuDNN choose their kernels by alignment, of up to 256 bytes.
constexpr std::int64_t alignment = 128;

// For each layer, the one that owns its memory: itself, or the concat that it is written into.
std::vector<int> choose_owners(const Network& network, const std::function<bool(const Layer&)>& needs_packed,
                               std::vector<TensorPlan::Place>& places) {
  const std::vector<Layer>& layers = network.layers;
  std::vector<int> owners(layers.size());
  std::iota(owners.begin(), owners.end(), 0);
  std::vector<bool> fixed(layers.size());
  for (std::size_t i = 0; i < layers.size(); ++i) {
    const int channels = round_up(layers[i].channels, Layer::channel_group);
    places.push_back({.channels = channels, .pitch = channels});
    fixed[i] = i == 0 || layers[i].kind == Layer::Kind::concat || needs_packed(layers[i]);
    if (i > 0 && needs_packed(layers[i])) fixed[layers[i].inputs[0]] = true;
  }
  for (int i = 0; i < std::ssize(layers); ++i) {
    if (layers[i].kind != Layer::Kind::concat) continue;
    int channel = 0;
    for (const int part : layers[i].inputs) {
      if (!fixed[part]) {
        owners[part] = i;
        places[part].first_channel = channel;
        places[part].pitch = places[i].pitch;
        fixed[part] = true;
      }
      channel += places[part].channels;
    }
  }
  return owners;
}

// By owner, the last layer that reads or writes its memory. Heads are read after all layers.
std::vector<int> last_uses(const Network& network, const std::vector<int>& owners) {
  const auto count = static_cast<int>(owners.size());
  std::vector<int> last(count);
  for (int i = 0; i < count; ++i) {
    last[owners[i]] = i;
    for (const int input : network.layers[i].inputs) last[owners[input]] = i;
  }
  for (const Head& head : network.heads) {
    for (const int layer : {head.box, head.objectness, head.labels}) last[owners[layer]] = count;
  }
  return last;
}

}  // namespace

TensorPlan plan_tensors(const Network& network, const std::function<bool(const Layer&)>& needs_packed) {
  TensorPlan plan;
  const std::vector<int> owners = choose_owners(network, needs_packed, plan.places);
  const std::vector<int> last = last_uses(network, owners);

  struct Block {
    std::int64_t end = 0;
    int last_use = 0;
  };
  std::map<std::int64_t, Block> live;  // by start
  std::map<int, std::int64_t> starts;  // by owner
  for (int i = 0; i < std::ssize(owners); ++i) {
    if (!starts.contains(owners[i])) {
      std::erase_if(live, [&](const auto& block) { return block.second.last_use < i; });
      const std::int64_t size = round_up(network.layers[i].size.pixels() * plan.places[i].pitch, alignment);
      std::int64_t start = 0;
      for (auto next = live.begin(); next != live.end() && next->first < start + size; ++next)
        start = next->second.end;
      live[start] = {start + size, last[owners[i]]};
      starts[owners[i]] = start;
      plan.size = std::max(plan.size, start + size);
    }
    plan.places[i].start = starts[owners[i]];
  }
  return plan;
}

}  // namespace ocelli::cuda
