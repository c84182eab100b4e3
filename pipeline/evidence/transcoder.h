#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "pipeline/evidence/kept_decoder.h"
#include "vision/settings.h"

namespace ocelli {

// Decodes one unbroken stream in software, blanks areas in it and encodes it again, on the caller's thread.
// One thread at a time.
class Transcoder {
 public:
  // Those to blank in a picture of that size.
  using AreasAt = std::function<std::vector<Polygon>(Size)>;

  // Pictures that were taken before `from` are only decoded.
  explicit Transcoder(Codec codec, Instant from = {}) : codec_(codec), from_(from) {}

  // Takes the stream's next access units, of which the very first is a keyframe. What it returns starts with
  // a keyframe and keeps its times, and may lack the latest pictures unless these are the `last`. `areas_at`
  // may be null. Damage costs the pictures up to the next keyframe. Throws `unsupported`.
  std::vector<KeptUnit> convert(std::span<const KeptUnit> units, const AreasAt& areas_at, bool last);

 private:
  const Codec codec_;
  const Instant from_;
  std::shared_ptr<const StreamFormat> format_;
  StreamInfo profile_;
  std::optional<KeptDecoder> decoder_;
};

}  // namespace ocelli
