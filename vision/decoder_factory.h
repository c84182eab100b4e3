#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <vector>

#include "vision/decoder.h"
#include "vision/device_info.h"
#include "vision/error.h"

namespace ocelli {

struct DecoderUse {
  int decoders = 0;        // the driver's, held for streams
  int streams = 0;         // on them
  int shared_streams = 0;  // of those, on a decoder that is open to sharing
  int limit = 0;           // `decoders` at the driver's latest refusal, or as probed; 0 while unknown
};

// A device's hardware decoders. This class itself stands for a device that has none. Any thread may call it.
class DecoderFactory {
 public:
  using Rest = std::function<void(Seconds)>;

  // `info` outlives it.
  explicit DecoderFactory(const DeviceInfo& info) : info_(info) {}
  virtual ~DecoderFactory() = default;

  // Throws `unsupported`, with the reason, where the device's caps do not take this format. It is not
  // virtual, so that a test double obeys its caps as a GPU does. With `shared`, it takes turns on a decoder
  // with other streams if its format allows.
  std::unique_ptr<Decoder> open(const StreamFormat& format, bool shared = false) {
    info_.decoder_caps.require(
        {.size = format.size, .codec = format.codec, .chroma = format.chroma, .bit_depth = format.bit_depth});
    return make(format, shared);
  }

  virtual DecoderUse use() const { return {}; }
  // For what share of a recent moment the decoders were busy, for any process. Empty where nothing meters
  // that.
  virtual std::optional<double> load() const { return std::nullopt; }
  // Fills a shared decoder with these clips, which are of one codec and size and each one group of pictures,
  // and compares every picture with a private decoder's. Takes about half a second. Throws `unsupported`,
  // with the reason, unless all are the same.
  virtual void check_sharing(std::span<const std::vector<AccessUnit>> /*clips*/) { throw none(); }
  // Finds DecoderUse::limit by opening tiny decoders until the driver refuses one, which takes tens of
  // seconds. A stream that needs a decoder meanwhile gets one of the probe's. Returns 0 if it was stopped
  // first. Opening or closing one holds up every stream, so after each it calls `rest` with the time taken.
  virtual int probe_limit(const std::stop_token& /*stop*/, const Rest& /*rest*/) { return 0; }

 private:
  static Error none() { return {ErrorCode::unsupported, "this device has no hardware decoders"}; }
  virtual std::unique_ptr<Decoder> make(const StreamFormat& /*format*/, bool /*shared*/) { throw none(); }

  const DeviceInfo& info_;
};

}  // namespace ocelli
