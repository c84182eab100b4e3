#include "cuda/nvdec/nvdec_decoder.h"

#include <algorithm>
#include <exception>
#include <utility>
#include <vector>

#include "cuda/nvdec/hardware_caps.h"
#include "cuda/runtime/check.h"
#include "vision/error.h"

namespace ocelli::cuda {
namespace {

class Surface : public DecodedPicture {
 public:
  Surface(SessionLease& lease, const CUVIDPARSERDISPINFO& picture) : lease_(lease), picture_(picture) {}

  FrameLayout layout() const override { return lease_.layout(); }
  MediaTime time() const override { return MediaTime(picture_.timestamp); }
  void start_copy(MutableFrameView to) const override { lease_.start_copy(picture_, to); }
  void copy_to(MutableFrameView to) const override {
    start_copy(to);
    lease_.await_copies();
  }

 private:
  SessionLease& lease_;
  const CUVIDPARSERDISPINFO& picture_;
};

// The driver's parser reads the stream and calls back, on the thread that feeds it, to have a session made, a
// picture decoded, and a picture shown. Showing waits for the engine, so it is put off until finish().
class NvdecDecoder : public Decoder {
 public:
  NvdecDecoder(SessionPool& pool, Codec codec, Sharing sharing)
      : pool_(pool), codec_(codec), sharing_(sharing) {}
  ~NvdecDecoder() override { cudaSetDevice(pool_.ordinal()); }
  NvdecDecoder(const NvdecDecoder&) = delete;
  NvdecDecoder& operator=(const NvdecDecoder&) = delete;

  Memory memory() const override { return Memory::device; }
  bool shared() const override { return lease_ && lease_->shared(); }

  void decode(const AccessUnit& unit, const PictureHandler& handler) override {
    start(unit, handler);
    finish(handler);
  }

  void start(const AccessUnit& unit, const PictureHandler& handler) override {
    // Without the mark, the parser holds a picture back until the next one starts.
    parse({.flags = CUVID_PKT_TIMESTAMP | CUVID_PKT_ENDOFPICTURE,
           .payload_size = unit.bytes.size(),
           .payload = unit.bytes.data(),
           .timestamp = unit.time.count()},
          handler);
    if (!lease_) throw Error(ErrorCode::unsupported, "NVDEC finds no parameters that it knows in the stream");
  }

  void finish(const PictureHandler& handler) override {
    check(cudaSetDevice(pool_.ordinal()));
    try {
      show(handler);
    } catch (...) {
      close_parser();
      throw;
    }
  }

  void await_copies() override {
    if (lease_) lease_->await_copies();
  }

  bool busy() const override {
    if (!lease_) return false;
    check(cudaSetDevice(pool_.ordinal()));
    return lease_->copying() ||
           std::ranges::any_of(to_show_, [this](const auto& picture) { return lease_->decoding(picture); });
  }

  void flush(const PictureHandler& handler) override {
    if (!parser_) return;
    parse({.flags = CUVID_PKT_ENDOFSTREAM}, handler);
    finish(handler);
    close_parser();
  }

 private:
  struct DestroyParser {
    void operator()(CUvideoparser parser) const { nvcuvid().destroy_parser(parser); }
  };

  // Exceptions must not pass through the driver: the first is kept for parse(), and the rest of the packet
  // skipped.
  template <auto Method, typename Argument>
  static int callback(void* user, Argument* argument) {
    auto& self = *static_cast<NvdecDecoder*>(user);
    if (self.failure_) return 0;
    if (!argument) return 1;
    try {
      return (self.*Method)(*argument);
    } catch (...) {
      self.failure_ = std::current_exception();
      return 0;
    }
  }

  void open_parser() {
    CUVIDPARSERPARAMS parameters{};
    parameters.CodecType = driver_codec(codec_);
    parameters.ulMaxNumDecodeSurfaces = 1;  // on_sequence() says how many
    parameters.ulClockRate = MediaTime::period::den;
    parameters.ulErrorThreshold = 100;  // decode whatever comes; the engine's own status tells damage
    parameters.pUserData = this;
    parameters.pfnSequenceCallback = callback<&NvdecDecoder::on_sequence>;
    parameters.pfnDecodePicture = callback<&NvdecDecoder::on_picture>;
    parameters.pfnDisplayPicture = callback<&NvdecDecoder::on_display>;
    CUvideoparser parser = nullptr;
    check_nvdec(nvcuvid().create_parser(&parser, &parameters), "open a parser");
    parser_.reset(parser);
  }

  // After a failure its state is unknown; the next keyframe gets a new one.
  void close_parser() {
    parser_.reset();
    to_show_.clear();
  }

  void show(const PictureHandler& handler) {
    for (const CUVIDPARSERDISPINFO& picture : to_show_) handler(Surface(*lease_, picture));
    to_show_.clear();
  }

  void parse(CUVIDSOURCEDATAPACKET packet, const PictureHandler& handler) {
    check(cudaSetDevice(pool_.ordinal()));
    if (!parser_) open_parser();
    handler_ = &handler;
    const CUresult status = nvcuvid().parse(parser_.get(), &packet);
    if (failure_ || status != CUDA_SUCCESS) close_parser();
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    check_nvdec(status, "parse the stream");
  }

  int on_sequence(CUVIDEOFORMAT& sequence) {
    show(*handler_);
    const SessionFormat format = SessionFormat::of(codec_, sequence);
    if (!lease_ || lease_->format() != format) {
      lease_ = nullptr;
      lease_ = pool_.take(format, sharing_);
    }
    return format.surfaces;
  }

  int on_picture(CUVIDPICPARAMS& picture) {
    show(*handler_);  // the parser takes their surfaces for free
    if (lease_) lease_->decode(picture);
    return 1;
  }

  int on_display(CUVIDPARSERDISPINFO& picture) {
    if (lease_) to_show_.push_back(picture);
    return 1;
  }

  SessionPool& pool_;
  Codec codec_;
  Sharing sharing_;
  std::unique_ptr<SessionLease> lease_;
  std::unique_ptr<void, DestroyParser> parser_;
  std::vector<CUVIDPARSERDISPINFO> to_show_;
  const PictureHandler* handler_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Decoder> open_nvdec_decoder(SessionPool& pool, Codec codec, Sharing sharing) {
  return std::make_unique<NvdecDecoder>(pool, codec, sharing);
}

}  // namespace ocelli::cuda
