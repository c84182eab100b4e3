#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "bench/harness/coded_clip.h"
#include "bench/subjects/subjects.h"
#include "cpu/share_out.h"
#include "cuda/device.h"

namespace ocelli::bench {
namespace {

// A stream waits for each picture that it copies, so an engine needs several to stay busy.
constexpr int streams_per_engine = 4;

// One decoder playing a clip in a loop. One thread at a time.
class Player {
 public:
  // Returns once the driver has made the decoder and a picture has come out.
  Player(Device& device, const Clip& clip)
      : clip_(clip), decoder_(device.decoders().open(*clip.front().format)) {
    next_picture(nullptr);
  }

  // Returns how many pictures came out: at least one. Unless they are copied, the engine may still be at
  // work.
  int next_picture(const FrameSlot* to) {
    int pictures = 0;
    const auto take = [&](const DecodedPicture& picture) {
      layout_ = picture.layout();
      if (to && to->view().layout != layout_)
        throw Error(ErrorCode::invalid_argument, "the clip changes its size");
      if (to) picture.copy_to(to->view());
      ++pictures;
    };
    for (std::size_t tried = 0; pictures == 0; ++tried) {
      if (tried > clip_.size()) throw Error(ErrorCode::damaged, "the clip gives no picture");
      decoder_->decode(clip_[next_++ % clip_.size()], take);
    }
    return pictures;
  }

  FrameLayout layout() const { return layout_; }

 private:
  const Clip& clip_;
  std::unique_ptr<Decoder> decoder_;
  FrameLayout layout_;
  std::size_t next_ = 0;
};

class Decoders {
 public:
  Decoders(Device& device, Clip clip) : device_(device), clip_(std::move(clip)) {}

  // Each stream ends on a copied picture, so the clock stops only once the engines are done.
  Values rate(bool copying, Seconds duration) {
    const int streams = streams_per_engine * device_.info().decode_engines;
    players_.resize(streams);
    cpu::share_out(streams, streams, [&](int i) {
      if (!players_[i]) players_[i] = std::make_unique<Player>(device_, clip_);
    });
    std::vector<FrameSlot> slots;
    for (const auto& player : players_) {
      auto slot = device_.ring(Memory::device).try_acquire(player->layout());
      if (!slot)
        throw Error(ErrorCode::resource_exhausted, "the ring has no room for a picture of each stream");
      slots.push_back(std::move(*slot));
    }

    std::atomic<int> pictures = 0;
    const Instant start = Instant::clock::now();
    cpu::share_out(streams, streams, [&](int i) {
      while (Instant::clock::now() - start < duration)
        pictures += players_[i]->next_picture(copying ? &slots[i] : nullptr);
      pictures += players_[i]->next_picture(&slots[i]);
    });
    const double seconds = Seconds(Instant::clock::now() - start).count() / pictures;
    return {{"seconds", seconds}, {"cameras", 1 / (seconds * camera_fps)}, {"streams", streams}};
  }

  // Opens more until the driver refuses.
  void find_limit(Record& record) {
    constexpr int threads = 8;
    constexpr Seconds patience{45};
    const Instant start = Instant::clock::now();
    std::erase(players_, nullptr);
    std::mutex mutex;  // guards players_ and the record
    cpu::share_out(threads, threads, [&](int) {
      try {
        while (Instant::clock::now() - start < patience) {
          auto player = std::make_unique<Player>(device_, clip_);
          const std::lock_guard lock(mutex);
          players_.push_back(std::move(player));
        }
      } catch (const Error& error) {
        if (error.code() != ErrorCode::resource_exhausted) throw;
        const std::lock_guard lock(mutex);
        record.note = error.what();
      }
    });
    record.values = {
        {record.note.empty() ? "decoders_at_least" : "decoders", static_cast<double>(players_.size())}};
    record.note =
        fmt::format("{}; {} MiB of GPU memory left; {}", describe(), device_.memory().available_bytes >> 20,
                    record.note.empty() ? "no refusal in the time allowed" : record.note);
  }

  std::string describe() const { return bench::describe(clip_); }

 private:
  Device& device_;
  Clip clip_;
  std::vector<std::unique_ptr<Player>> players_;
};

}  // namespace

void measure_nvdec(Session& session) {
  const auto device = cuda::open_device(session.options().gpu, {.ring_bytes = std::size_t{1} << 20});
  if (device->info().decode_engines == 0)
    throw Error(ErrorCode::unavailable, device->info().no_hardware_decoding);
  session.describe("decode engines", std::to_string(device->info().decode_engines));

  // The last clip that works keeps its decoders, which count towards the limit.
  std::unique_ptr<Decoders> decoders;
  for (const ClipSource& source : clips_to_decode(session)) {
    const std::string& name = source.name;
    try {
      decoders = std::make_unique<Decoders>(*device, source.load());
    } catch (const Error& error) {
      session.cell({"decoding", "nvdec", name, "bare"}, [&](Record&) { throw Error(error); });
      continue;
    }
    for (const bool copying : {false, true}) {
      session.cell({"decoding", "nvdec", name, copying ? "copied" : "bare"}, [&](Record& record) {
        decoders->rate(copying, session.options().cell / 2);
        record.values = decoders->rate(copying, 4 * session.options().cell);
        record.note = decoders->describe();
      });
    }
  }
  session.cell({"decoder-limit", "nvdec"}, [&](Record& record) {
    if (!decoders)
      throw Error(ErrorCode::unavailable, "there is no clip to decode; give one with --h264 or --h265");
    decoders->find_limit(record);
  });
}

}  // namespace ocelli::bench
