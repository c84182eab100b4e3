#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>

#include "pipeline/decode/software_decoder.h"
#include "pipeline/media/kept_unit.h"

namespace ocelli {

// Decodes one unbroken stream in software, from its first keyframe on, and offers the pictures that are
// wanted and whole. Damage costs the pictures up to the next keyframe. Throws `unsupported` without a
// decoder. One thread at a time.
class KeptDecoder {
 public:
  using Offer = std::function<void(const DecodedPicture&, const KeptUnit&)>;

  explicit KeptDecoder(Reordering reordering) : reordering_(reordering) {}

  void decode(const KeptUnit& kept, bool wanted, const Offer& offer);
  // Gives up what it holds back. Another stream may follow.
  void finish(const Offer& offer);

 private:
  Decoder::PictureHandler handler_for(const Offer& offer);

  const Reordering reordering_;
  std::unique_ptr<Decoder> decoder_;
  int unready_ = 0;  // access units until its pictures are whole
  bool first_group_ = false;
  std::map<MediaTime, KeptUnit> awaited_;
};

// Decodes what it takes to offer the pictures that were taken from `from` to `to`. Throws
// `resource_exhausted` if their keyframe is too far back.
void decode_kept(std::span<const KeptUnit> units, Instant from, Instant to, const KeptDecoder::Offer& offer);

}  // namespace ocelli
