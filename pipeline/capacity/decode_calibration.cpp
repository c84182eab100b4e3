#include "pipeline/capacity/decode_calibration.h"

#include <algorithm>
#include <atomic>
#include <future>
#include <thread>

#include "pipeline/capacity/host_usage.h"
#include "pipeline/decode/software_decoder.h"
#include "vision/host.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

// A thread waits for each picture and for its copy, so it takes several to keep one engine busy.
constexpr int threads_per_engine = 3;
constexpr Seconds hardware_time{0.35};
constexpr Seconds software_time{0.12};
constexpr std::size_t software_warm_up = 4;  // units, by which a decoder has allocated its pictures

// Runs work(i) on `count` threads, and `meanwhile` on this one. Throws what the first of them threw.
void in_parallel(int count, const std::function<void(int)>& work,
                 const std::function<void()>& meanwhile = {}) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, work, i));
  if (meanwhile) meanwhile();
  for (auto& thread : threads) thread.get();
}

// One decoder, used as the engine uses it.
class Player {
 public:
  Player(Device& device, DecodeRoute route, const StreamFormat& format)
      : device_(device),
        decoder_(route == DecodeRoute::hardware ? device.open_decoder(format)
                                                : open_software_decoder(format)) {}

  // Host pictures go to `scratch`: the ring's pages may be untouched yet, and faulting them in is not a cost
  // that lasts.
  void play(std::span<const AccessUnit> units, Image& scratch, std::atomic<int>& pictures) {
    const Decoder::PictureHandler keep = [&](const DecodedPicture& picture) {
      if (decoder_->memory() == Memory::device) {
        picture.copy_to(device_.ring(Memory::device).acquire(picture.layout()).view());
      } else {
        if (scratch.layout() != picture.layout()) scratch = Image(picture.layout());
        picture.copy_to(scratch.view());
      }
      ++pictures;
    };
    for (AccessUnit unit : units) {
      unit.time = time_ += std::chrono::milliseconds(40);
      decoder_->decode(unit, keep);
    }
  }

 private:
  Device& device_;
  std::unique_ptr<Decoder> decoder_;
  MediaTime time_{};
};

}  // namespace

DecodingMeasurement measure_decoding(Device& device, DecodeRoute route,
                                     const std::vector<AccessUnit>& sample) {
  const bool hardware = route == DecodeRoute::hardware;
  const int threads = hardware ? threads_per_engine * device.info().decode_engines : host_threads();
  const StreamFormat& format = *sample.front().format;
  const auto warm_up =
      std::span(sample).first(hardware ? sample.size() : std::min(software_warm_up, sample.size()));
  std::vector<Image> scratch(threads, hardware ? Image() : Image({format.size}));
  std::vector<std::unique_ptr<Player>> players(threads);
  std::atomic<int> pictures = 0;
  DecodingMeasurement result;

  const double host_before = held_bytes();
  const auto device_before = static_cast<double>(device.memory().available_bytes);
  in_parallel(threads, [&](int i) {
    players[i] = std::make_unique<Player>(device, route, format);
    players[i]->play(warm_up, scratch[i], pictures);
  });
  result.host_bytes = (held_bytes() - host_before) / threads;
  if (hardware) {
    result.device_bytes = (device_before - static_cast<double>(device.memory().available_bytes)) / threads;
  }

  pictures = 0;
  const Seconds cpu_before = process_cpu_time();
  const auto start = Clock::now();
  const auto end = start + (hardware ? hardware_time : software_time);
  in_parallel(
      threads,
      [&](int i) {
        // Whole samples, so that keyframes have their true share.
        do {
          players[i]->play(sample, scratch[i], pictures);
        } while (Clock::now() < end);
      },
      [&] {
        if (!hardware) return;
        // Throughput is read while every thread is still at work.
        std::this_thread::sleep_until(end);
        result.engine_seconds = Seconds(Clock::now() - start).count() / std::max(1, pictures.load());
      });
  result.cpu_seconds = (process_cpu_time() - cpu_before).count() / std::max(1, pictures.load());

  in_parallel(threads, [&](int i) { players[i].reset(); });
  return result;
}

}  // namespace ocelli
