#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <future>
#include <thread>

#include "pipeline/calibration/host_usage.h"
#include "pipeline/calibration/measurements.h"
#include "pipeline/calibration/samples.h"
#include "pipeline/decode/software_decoder.h"
#include "pipeline/engine/decoding_pools.h"
#include "vision/host.h"

namespace ocelli {
namespace {

using Clock = std::chrono::steady_clock;

// A decoder has one picture under way, which is in an engine for only part of that time.
constexpr int decoders_per_engine = 3;
constexpr Seconds hardware_time{0.35};
constexpr Seconds patience{1};  // with a decoder that says it is busy
constexpr Seconds cpu_time{0.15};
constexpr std::size_t software_warm_up = 4;  // access units, by which a decoder has allocated pictures

// Live streams take turns on a core, and each finds the caches full of the others' pictures. Small ones need
// more company for that.
int software_streams_per_core(Size size) {
  return size.pixels() > small_sample.pixels() ? 2 : 6;
}

// Runs work(i) on `count` threads, and `meanwhile` on this one. Throws what the first of them threw.
void in_parallel(int count, const std::function<void(int)>& work,
                 const std::function<void()>& meanwhile = {}) {
  std::vector<std::future<void>> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.push_back(std::async(std::launch::async, work, i));
  if (meanwhile) meanwhile();
  for (auto& thread : threads) thread.get();
}

// One decoder, used as the engine uses it. One thread at a time.
class Player {
 public:
  Player(Device& device, DecodeRoute route, const StreamFormat& format, Image& scratch,
         std::atomic<int>& pictures)
      : device_(device),
        scratch_(scratch),
        pictures_(pictures),
        format_(std::make_shared<const StreamFormat>(format)),
        decoder_(route == DecodeRoute::hardware ? device.decoders().open(format)
                                                : open_software_decoder(format)) {}

  void play(std::span<const AccessUnit> units) {
    for (const AccessUnit& unit : units) {
      for (int number = 0; step(unit, number);) ++number;
    }
  }

  // Whole samples until `end`, so that keyframes have their true share.
  std::future<void> play_on(WorkerPool& pool, std::span<const AccessUnit> sample, Instant end) {
    auto done = (done_ = {}).get_future();
    post(pool, sample, end, 0);
    return done;
  }

 private:
  void post(WorkerPool& pool, std::span<const AccessUnit> sample, Instant end, std::size_t index) {
    pool.post_steps([this, &pool, sample, end, index, number = 0]() mutable {
      try {
        if (decoder_->busy() && Clock::now() < end + patience) return WorkerPool::Step::waiting;
        if (decoder_->memory() == Memory::host) {
          play(sample.subspan(index, 1));
        } else if (step(sample[index], number++)) {
          return WorkerPool::Step::more;
        }
        const std::size_t next = (index + 1) % sample.size();
        if (next > 0 || Clock::now() < end) {
          post(pool, sample, end, next);
        } else {
          done_.set_value();
        }
      } catch (...) {
        done_.set_exception(std::current_exception());
      }
      return WorkerPool::Step::last;
    });
  }

  // False after the access unit's last.
  bool step(AccessUnit unit, int number) {
    const Decoder::PictureHandler keep = [this](const DecodedPicture& picture) { copy(picture); };
    if (number == 0) {
      // Each round of a sample follows the last.
      if (unit.keyframe) time_ += std::chrono::seconds(2);
      unit.time += time_;
      unit.format = format_;
      decoder_->start(unit, keep);
    } else if (number == 1) {
      decoder_->finish(keep);
    } else {
      decoder_->await_copies();
      slots_.clear();
    }
    return number < 2;
  }

  // Host pictures go to the scratch: the ring's pages may be untouched yet, and faulting them in is not a
  // cost that lasts.
  void copy(const DecodedPicture& picture) {
    if (decoder_->memory() == Memory::device) {
      // Waiting for a slot could wait for this same thread.
      if (auto slot = device_.ring(Memory::device).try_acquire(picture.layout()))
        picture.start_copy(slots_.emplace_back(std::move(*slot)).view());
    } else {
      if (scratch_.layout() != picture.layout()) scratch_ = Image(picture.layout());
      picture.copy_to(scratch_.view());
    }
    ++pictures_;
  }

  Device& device_;
  Image& scratch_;
  std::atomic<int>& pictures_;
  std::vector<FrameSlot> slots_;  // outlive the decoder, which may be copying into them
  std::shared_ptr<const StreamFormat> format_;
  std::unique_ptr<Decoder> decoder_;
  MediaTime time_{};
  std::promise<void> done_;
};

// So few decoders keep the engines busy only if each has a thread that waits for it alone.
double engine_seconds(std::span<const std::unique_ptr<Player>> players, std::span<const AccessUnit> sample,
                      std::atomic<int>& pictures) {
  pictures = 0;
  const auto start = Clock::now();
  double seconds = 0;
  in_parallel(
      static_cast<int>(players.size()),
      [&](int i) {
        for (std::size_t unit = 0; Clock::now() - start < hardware_time; ++unit)
          players[i]->play(sample.subspan(unit % sample.size(), 1));
      },
      [&] {
        // It is read while every decoder is still at work.
        std::this_thread::sleep_until(start + hardware_time);
        seconds = Seconds(Clock::now() - start).count() / std::max(1, pictures.load());
      });
  return seconds;
}

double cpu_seconds(WorkerPool& pool, std::span<const std::unique_ptr<Player>> players,
                   std::span<const AccessUnit> sample, std::atomic<int>& pictures) {
  pictures = 0;
  const Seconds before = process_cpu_time();
  const auto end = Clock::now() + std::chrono::round<Clock::duration>(cpu_time);
  std::vector<std::future<void>> plays;
  plays.reserve(players.size());
  for (const auto& player : players) plays.push_back(player->play_on(pool, sample, end));
  // None may still be playing when another's failure is thrown.
  for (auto& play : plays) play.wait();
  for (auto& play : plays) play.get();
  return (process_cpu_time() - before).count() / std::max(1, pictures.load());
}

}  // namespace

std::vector<DecodingMeasurement> measure_decoding(Device& device, DecodeRoute route,
                                                  std::span<const std::vector<AccessUnit>> samples) {
  const bool hardware = route == DecodeRoute::hardware;
  const std::span first(samples.front());
  const StreamFormat& format = *first.front().format;
  const int threads = hardware ? decoders_per_engine * device.info().decode_engines : host_threads();
  const int count = hardware ? threads : threads * software_streams_per_core(format.size);
  const auto warm_up = first.first(hardware ? first.size() : std::min(software_warm_up, first.size()));
  std::vector<Image> scratch(count, hardware ? Image() : Image({format.size}));
  std::atomic<int> pictures = 0;
  std::vector<std::unique_ptr<Player>> players(count);
  const auto for_each_player = [&](const std::function<void(int)>& work) {
    in_parallel(threads, [&](int thread) {
      for (int i = thread; i < count; i += threads) work(i);
    });
  };

  const double descriptors_before = host_usage().descriptors;
  const double host_before = held_bytes();
  const auto device_before = static_cast<double>(device.memory().available_bytes);
  for_each_player([&](int i) {
    players[i] = std::make_unique<Player>(device, route, format, scratch[i], pictures);
    players[i]->play(warm_up);
  });
  DecodingMeasurement memory{
      .host_bytes = (held_bytes() - host_before) / count,
      .descriptors = std::max(0.0, std::round((host_usage().descriptors - descriptors_before) / count))};
  if (hardware)
    memory.device_bytes = (device_before - static_cast<double>(device.memory().available_bytes)) / count;

  std::vector results(samples.size(), memory);
  for (std::size_t i = 0; i < samples.size(); ++i) {
    if (hardware) results[i].engine_seconds = engine_seconds(players, samples[i], pictures);
    WorkerPool pool =
        hardware ? hardware_decoding_pool(device.info()) : WorkerPool("decode-software", threads);
    results[i].cpu_seconds = cpu_seconds(pool, players, samples[i], pictures);
  }
  for_each_player([&](int i) { players[i].reset(); });
  return results;
}

double measure_lone_decoder(Device& device) {
  constexpr int rounds = 4;
  const auto sample = calibration_sample(Codec::h264, large_sample);
  Image unused;
  std::atomic<int> pictures = 0;
  Player player(device, DecodeRoute::hardware, *sample.front().format, unused, pictures);
  player.play(sample);
  std::array<Seconds, rounds> times{};
  for (Seconds& time : times) {
    const auto start = Clock::now();
    player.play(sample);
    time = Clock::now() - start;
  }
  // One hiccup is no neighbour.
  return std::ranges::min(times).count() / static_cast<double>(sample.size());
}

}  // namespace ocelli
