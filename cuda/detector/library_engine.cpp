#include "cuda/detector/library_engine.h"

#include <algorithm>
#include <map>

#include "cuda/detector/cublas.h"
#include "cuda/detector/cudnn.h"
#include "cuda/detector/tensor_plan.h"
#include "cuda/kernels/layers.h"
#include "cuda/runtime/graph.h"
#include "cuda/runtime/memory.h"

namespace ocelli::cuda {
namespace {

static_assert(channel_group == Layer::channel_group);

// A larger network gets a smaller batch, which also keeps each batch short.
constexpr std::int64_t tensor_bytes = std::int64_t{384} << 20;
constexpr std::size_t workspace_bytes = std::size_t{64} << 20;
// A batch runs as the next of these sizes.
constexpr std::array batch_sizes{1, 2, 4, 8, 12, 16, 24, 32, 48, max_batch_looks};

enum class Route { kernel, cublas, cudnn };

Route route_of(const Layer& layer, const Tuning& tuning) {
  if (layer.kind == Layer::Kind::max_pool) return Route::cudnn;
  if (layer.kind != Layer::Kind::convolution) return Route::kernel;
  if (layer.depthwise) return layer.window == 3 && tuning.depthwise_kernel ? Route::kernel : Route::cudnn;
  return layer.window == 1 && layer.stride == 1 ? Route::cublas : Route::cudnn;
}

template <typename Number>
DeviceBuffer<Number> upload(const std::vector<Number>& numbers, const Stream& stream) {
  DeviceBuffer<Number> buffer(numbers.size());
  stream.copy(buffer.data(), numbers.data(), numbers.size() * sizeof(Number));
  stream.wait();
  return buffer;
}

// Every convolution's weights on the device, padded with zeros to its tensors' channels.
class Weights {
 public:
  Weights(const Network& network, const TensorPlan& plan, const Tuning& tuning, const Stream& stream) {
    std::vector<__half> halves;
    std::vector<float> floats;
    for (std::size_t i = 0; i < network.layers.size(); ++i) {
      const Layer& layer = network.layers[i];
      starts_.push_back({halves.size(), floats.size()});
      if (layer.kind != Layer::Kind::convolution) continue;
      const int channels = plan.places[i].channels;
      floats.insert(floats.end(), layer.bias.begin(), layer.bias.end());
      floats.resize(starts_[i].floats + channels);
      if (route_of(layer, tuning) == Route::kernel) {
        add_by_tap(layer, channels, floats);
      } else {
        add_by_channel(layer, channels, layer.depthwise ? 1 : plan.places[layer.inputs[0]].channels, halves);
      }
    }
    halves_.emplace(upload(halves, stream));
    floats_.emplace(upload(floats, stream));
  }

  const __half* for_library(int layer) const { return halves_->data() + starts_[layer].halves; }
  // Those for our own kernel follow it.
  const float* bias(int layer) const { return floats_->data() + starts_[layer].floats; }

 private:
  struct Starts {
    std::size_t halves = 0;
    std::size_t floats = 0;
  };

  static void add_by_tap(const Layer& layer, int channels, std::vector<float>& all) {
    const int taps = layer.window * layer.window;
    for (int tap = 0; tap < taps; ++tap) {
      for (int i = 0; i < channels; ++i)
        all.push_back(i < layer.channels ? layer.weights[i * taps + tap] : 0);
    }
  }

  static void add_by_channel(const Layer& layer, std::size_t channels, std::size_t sources,
                             std::vector<__half>& all) {
    constexpr std::size_t alignment = 128;
    const auto taps = static_cast<std::size_t>(layer.window) * layer.window;
    const std::size_t true_sources = layer.weights.size() / taps / layer.channels;
    const std::size_t start = all.size();
    all.resize(round_up(start + channels * taps * sources, alignment), __float2half(0));
    for (std::size_t i = 0; i < layer.weights.size(); ++i) {
      const std::size_t to = i / taps / true_sources;
      all[start + (to * taps + i % taps) * sources + i / taps % true_sources] =
          __float2half(layer.weights[i]);
    }
  }

  std::vector<Starts> starts_;
  std::optional<DeviceBuffer<__half>> halves_;
  std::optional<DeviceBuffer<float>> floats_;
};

int batch_for(const TensorPlan& plan) {
  int batch = 1;
  for (const int size : batch_sizes) {
    if (size * plan.size * std::int64_t{sizeof(__half)} <= tensor_bytes) batch = size;
  }
  return batch;
}

class LibraryEngine final : public InferenceEngine {
 public:
  LibraryEngine(const Network& network, const Stream& stream, const Tuning& tuning)
      : network_(network),
        stream_(stream),
        tuning_(tuning),
        plan_(plan_tensors(network,
                           [&](const Layer& layer) { return route_of(layer, tuning) == Route::cudnn; })),
        batch_(batch_for(plan_)),
        tensors_(batch_ * plan_.size),
        weights_(network, plan_, tuning, stream) {
    stream.clear(tensors_.data(), tensors_.span().size_bytes());
    for (const int looks : batch_sizes) {
      if (looks > batch_) break;
      // The libraries load their kernels at the first call, which they cannot do during a capture.
      launch_all(looks);
      graphs_.try_emplace(looks, stream, [&] { launch_all(looks); });
    }
    stream.wait();
  }

  int batch() const override { return batch_; }
  TensorView input() const override { return view(0); }

  std::vector<HeadViews> heads() const override {
    std::vector<HeadViews> heads;
    for (const Head& head : network_.heads)
      heads.push_back({view(head.box), view(head.objectness), view(head.labels)});
    return heads;
  }

  void enqueue(int looks) override { graphs_.lower_bound(looks)->second.launch(stream_); }

 private:
  TensorView view(int layer) const {
    const TensorPlan::Place& place = plan_.places[layer];
    return {tensors_.data() + place.start * batch_ + place.first_channel, network_.layers[layer].size,
            place.channels, place.pitch};
  }

  void launch_all(int looks) const {
    for (int index = 1; index < std::ssize(network_.layers); ++index) {
      const Layer& layer = network_.layers[index];
      const TensorView from = view(layer.inputs[0]);
      const TensorView to = view(index);
      switch (layer.kind) {
        case Layer::Kind::convolution:
          convolve(index, from, to, looks);
          break;
        case Layer::Kind::max_pool:
          cudnn_.max_pool(layer, from, to, looks);
          break;
        case Layer::Kind::upsample:
          apply_pointwise({from, to}, looks, stream_.get());
          break;
        case Layer::Kind::add:
          apply_pointwise({.from = from, .to = to, .addend = view(layer.inputs[1])}, looks, stream_.get());
          break;
        case Layer::Kind::concat:
          gather(layer, to, looks);
          break;
        case Layer::Kind::input:
          break;
      }
    }
  }

  void convolve(int index, TensorView from, TensorView to, int looks) const {
    const Layer& layer = network_.layers[index];
    const Epilogue epilogue{weights_.bias(index), layer.activation, layer.slope};
    switch (route_of(layer, tuning_)) {
      case Route::kernel:
        convolve_depthwise({from, to, layer.stride, epilogue.bias + to.channels, epilogue}, looks,
                           stream_.get());
        return;
      case Route::cublas:
        cublas_.convolve(weights_.for_library(index), from, to, looks);
        break;
      case Route::cudnn:
        cudnn_.convolve(layer, weights_.for_library(index), from, to, looks);
        break;
    }
    apply_pointwise({to, to, epilogue}, looks, stream_.get());
  }

  // Copies the parts that were not written in place.
  void gather(const Layer& concat, TensorView to, int looks) const {
    for (const int part : concat.inputs) {
      const TensorView from = view(part);
      to.channels = from.channels;
      if (from.data != to.data) apply_pointwise({from, to}, looks, stream_.get());
      to.data += from.channels;
    }
  }

  const Network& network_;
  const Stream& stream_;
  const Tuning tuning_;
  const DeviceBuffer<std::byte> workspace_{workspace_bytes};  // the libraries take turns on the one stream
  const Cublas cublas_{stream_.get(), workspace_.span()};
  const Cudnn cudnn_{stream_.get(), workspace_.span()};
  const TensorPlan plan_;
  const int batch_;
  const DeviceBuffer<__half> tensors_;
  const Weights weights_;
  std::map<int, Graph> graphs_;
};

}  // namespace

std::unique_ptr<InferenceEngine> open_library_engine(const Network& network, const Stream& stream,
                                                     const Tuning& tuning) {
  return std::make_unique<LibraryEngine>(network, stream, tuning);
}

}  // namespace ocelli::cuda
