#include "cuda/nvdec/sharing_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "cuda/nvdec/nvdec_decoder.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

using Clip = std::vector<AccessUnit>;
using Pictures = std::map<MediaTime, Image>;

// Plays one clip, and brings its pictures to the host.
class Player {
 public:
  Player(SessionPool& pool, const Clip& clip, bool shared, FrameRing& ring)
      : clip_(clip), ring_(ring), decoder_(open_nvdec_decoder(pool, clip.front().format->codec, shared)) {}

  bool shared() const { return decoder_->shared(); }
  bool ended() const { return next_ > clip_.size(); }
  const Pictures& pictures() const { return pictures_; }

  void start() {
    if (next_ < clip_.size()) decoder_->start(clip_[next_], copy());
  }

  void finish(const Stream& stream) {
    if (ended()) return;
    next_++ < clip_.size() ? decoder_->finish(copy()) : decoder_->flush(copy());
    decoder_->await_copies();
    for (const auto& [time, slot] : std::exchange(copies_, {})) {
      Image& image = pictures_[time] = Image(slot.view().layout);
      stream.copy(image.view().data, slot.view().data, image.layout().bytes());
      stream.wait();
    }
  }

 private:
  Decoder::PictureHandler copy() {
    return [this](const DecodedPicture& picture) {
      picture.start_copy(copies_.emplace_back(picture.time(), ring_.acquire(picture.layout())).second.view());
    };
  }

  const Clip& clip_;
  FrameRing& ring_;
  std::vector<std::pair<MediaTime, FrameSlot>> copies_;
  std::unique_ptr<Decoder> decoder_;  // ends its copies before their slots go
  std::size_t next_ = 0;
  Pictures pictures_;
};

// As under load, every player has a picture in the decoder at once. Each lags the last by one.
void play_together(std::span<Player> players) {
  const Stream stream;
  for (std::size_t step = 1; !std::ranges::all_of(players, &Player::ended); ++step) {
    const std::span<Player> begun = players.first(std::min(step, players.size()));
    for (Player& player : begun) player.start();
    for (Player& player : begun) player.finish(stream);
  }
}

void compare_shared(SessionPool& pool, std::span<const Clip> clips, FrameRing& ring) {
  if (clips.empty() || std::ranges::any_of(clips, &Clip::empty))
    throw Error(ErrorCode::unsupported, "there is no sample");
  std::vector<Player> alone;
  for (const Clip& clip : clips) alone.emplace_back(pool, clip, false, ring);
  play_together(alone);

  std::vector<Player> sharing;
  for (int surfaces = 0; surfaces < shared_decoder_surfaces;) {
    const Clip& clip = clips[sharing.size() % clips.size()];
    surfaces += std::max(clip.front().format->reference_frames, 1) + 1;
    if (surfaces <= shared_decoder_surfaces) sharing.emplace_back(pool, clip, true, ring);
  }
  play_together(sharing);
  if (sharing.size() < 2 || !std::ranges::all_of(sharing, &Player::shared))
    throw Error(ErrorCode::unsupported, "the samples cannot share one");

  std::size_t expected = 0;
  std::size_t matched = 0;
  for (std::size_t i = 0; i < sharing.size(); ++i) {
    const Pictures& wanted = alone[i % clips.size()].pictures();
    expected += clips[i % clips.size()].size();
    for (const auto& [time, image] : sharing[i].pictures())
      matched += wanted.contains(time) && same_pixels(image.view(), wanted.at(time).view()) ? 1 : 0;
  }
  if (matched != expected) {
    throw Error(ErrorCode::unsupported, fmt::format("{} of {} pictures differ from a private decoder's",
                                                    expected - matched, expected));
  }
}

}  // namespace

void check_sharing(SessionPool& pool, std::span<const Clip> clips, FrameRing& device_ring) {
  try {
    compare_shared(pool, clips, device_ring);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    throw Error(ErrorCode::unsupported,
                fmt::format("decoders failed the check for sharing: {}", error.what()));
  }
}

}  // namespace ocelli::cuda
