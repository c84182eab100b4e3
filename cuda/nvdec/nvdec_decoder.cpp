#include "cuda/nvdec/nvdec_decoder.h"

#include <algorithm>
#include <array>
#include <exception>
#include <optional>
#include <utility>

#include "cuda/nvdec/display_order.h"
#include "cuda/nvdec/hardware_caps.h"
#include "cuda/nvdec/picture_params.h"
#include "cuda/runtime/check.h"
#include "vision/error.h"
#include "vision/picture_times.h"

namespace ocelli::cuda {
namespace {

class Surface : public DecodedPicture {
 public:
  Surface(SessionLease& lease, int surface, MediaTime time) : lease_(lease), surface_(surface), time_(time) {}

  FrameLayout layout() const override { return lease_.layout(); }
  MediaTime time() const override { return time_; }
  void start_copy(MutableFrameView to) const override { lease_.start_copy(surface_, to); }
  void copy_to(MutableFrameView to) const override {
    start_copy(to);
    lease_.await_copies();
  }

 private:
  SessionLease& lease_;
  int surface_;
  MediaTime time_;
};

// The driver's parser reads the stream and calls back, on the thread that feeds it, to have a picture decoded
// and a picture shown. Showing waits for the engine, so it is put off until finish().
//
// The parser deals out as many indexes as the worst stream of its level could need. Each stands for a surface
// only while its picture is referred to or held back, so a stream takes just the surfaces that it uses.
class NvdecDecoder : public Decoder {
 public:
  NvdecDecoder(SessionPool& pool, Codec codec, bool shared)
      : pool_(pool), codec_(codec), may_share_(shared) {}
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
    unit_ = {.number = times_.add(unit.time),
             .reference_frames = unit.format->reference_frames,
             .b_frame = unit.b_frame};
    order_.set_guessing(codec_ == Codec::h264 && !unit.format->reorder_frames);
    // Without the mark, the parser holds a picture back until the next one starts. With it, the parser drops
    // all that follows a packet's first picture, so each field has its own.
    for (const auto picture : {unit.bytes.first(unit.bytes.size() - unit.second_field_bytes),
                               unit.bytes.last(unit.second_field_bytes)}) {
      if (picture.empty()) continue;
      parse({.flags = CUVID_PKT_ENDOFPICTURE, .payload_size = picture.size(), .payload = picture.data()},
            handler);
    }
    if (!unit_.has_picture) times_.forget(unit_.number);
    if (!lease_) throw Error(ErrorCode::damaged, "NVDEC finds no picture that it knows in the stream");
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
    return lease_->copying() || std::ranges::any_of(order_.due(), [this](const auto& due) {
             return lease_->decoding(due.surface);
           });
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

  // What the callbacks need of the access unit that is being parsed.
  struct Unit {
    std::uint64_t number = 0;
    int reference_frames = 0;
    bool b_frame = false;
    bool has_picture = false;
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
    parameters.ulErrorThreshold = 100;      // decode whatever comes; the engine's own status tells damage
    parameters.pUserData = this;
    parameters.pfnSequenceCallback = callback<&NvdecDecoder::on_sequence>;
    parameters.pfnDecodePicture = callback<&NvdecDecoder::on_picture>;
    parameters.pfnDisplayPicture = callback<&NvdecDecoder::on_display>;
    CUvideoparser parser = nullptr;
    check_nvdec(nvcuvid().create_parser(&parser, &parameters), "open a parser");
    parser_.reset(parser);
    surface_of_.fill(-1);
  }

  // After a failure its state is unknown; the next keyframe gets a new one.
  void close_parser() {
    parser_.reset();
    order_.clear();
    first_field_.reset();
    times_.clear();
  }

  void show(const PictureHandler& handler) {
    for (const PendingPicture& due : order_.due())
      handler(Surface(*lease_, due.surface, times_.take(due.access_unit)));
    order_.due().clear();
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
    sequence_ = SessionFormat::of(codec_, sequence);
    return sequence_.surfaces;
  }

  int on_picture(CUVIDPICPARAMS& parsed) {
    CUVIDPICPARAMS picture = parsed;
    drop_unused_references(codec_, picture);
    const int index = picture.CurrPicIdx;
    const bool second_field = picture.second_field != 0 && first_field_ && first_field_->index == index;
    if (!second_field) hold_first_field();
    const bool restarts = !second_field && !has_references(codec_, picture);

    if (may_share_ && !can_share(picture)) {
      may_share_ = false;
      if (!restarts && shared())
        throw Error(ErrorCode::damaged, "the stream cannot share a decoder after all");
    }
    if (restarts || !lease_) renew_lease();

    Surfaces references;
    for_each_reference(codec_, picture, [&](int& reference) {
      reference = surface_of(reference);
      if (reference >= 0) references.set(reference);
    });
    if (!second_field) {
      const int surface = free_surface(references);
      std::ranges::replace(surface_of_, surface, -1);
      surface_of(index) = surface;
    }
    const PendingPicture pending{.index = index,
                                 .surface = picture.CurrPicIdx = surface_of(index),
                                 .access_unit = unit_.number,
                                 .order_count = order_count(codec_, picture),
                                 .restarts = restarts,
                                 .b_frame = unit_.b_frame};
    lease_->decode(picture);

    if (!second_field) {
      first_field_ = pending;
      unit_.has_picture = true;
    }
    if (second_field || picture.field_pic_flag == 0) hold_first_field();
    return 1;
  }

  int on_display(CUVIDPARSERDISPINFO& picture) {
    if (first_field_ && first_field_->index == picture.picture_index) hold_first_field();
    order_.release(picture.picture_index);
    return 1;
  }

  // Its frame is as whole as it will be.
  void hold_first_field() {
    if (first_field_) order_.add(*std::exchange(first_field_, std::nullopt));
  }

  // In place of a missing reference the hardware would read a neighbour's picture. And H.264's B-frames can
  // take motion from an earlier picture, by numbers that the driver deals anew after a neighbour's turn.
  bool can_share(const CUVIDPICPARAMS& picture) const {
    return !lacks_references(codec_, picture) && (codec_ != Codec::h264 || !unit_.b_frame);
  }

  // At a picture that needs none before it, so that the stream can move.
  void renew_lease() {
    // Beside the one being decoded. With these, pictures that are held back seldom have to come out early.
    constexpr int spare_surfaces = 2;
    SessionFormat format = sequence_;
    const bool trusted = unit_.reference_frames > 0 && !outgrown_;
    if (trusted) format.surfaces = unit_.reference_frames + 1;
    const bool share = may_share_ && trusted && SessionPool::can_share(format);
    if (!share) format.surfaces = std::min(format.surfaces + spare_surfaces, sequence_.surfaces);
    if (lease_ && lease_->format() == format && lease_->shared() == share) return;

    order_.release_all();
    show(*handler_);
    surface_of_.fill(-1);
    lease_ = nullptr;
    lease_ = pool_.take(format, share);
  }

  int& surface_of(int index) {
    if (index < 0 || index >= max_surfaces) throw Error(ErrorCode::damaged, "a picture has no valid index");
    return surface_of_.at(index);
  }

  int free_surface(Surfaces references) {
    do {
      show(*handler_);
      for (int surface = 0; surface < lease_->format().surfaces; ++surface) {
        if (!references[surface] && !order_.holds(surface)) return surface;
      }
    } while (order_.release_first());
    outgrown_ = true;
    throw Error(ErrorCode::damaged, "the stream uses more pictures than it declares");
  }

  SessionPool& pool_;
  Codec codec_;
  bool may_share_;
  bool outgrown_ = false;  // it has used more references than it declares
  std::unique_ptr<SessionLease> lease_;
  std::unique_ptr<void, DestroyParser> parser_;
  SessionFormat sequence_;                      // with as many surfaces as the parser has indexes
  std::array<int, max_surfaces> surface_of_{};  // of each index; -1 for none
  std::optional<PendingPicture> first_field_;   // or the whole of a frame, until it is in the order
  DisplayOrder order_;
  PictureTimes times_;
  Unit unit_;
  const PictureHandler* handler_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace

std::unique_ptr<Decoder> open_nvdec_decoder(SessionPool& pool, Codec codec, bool shared) {
  return std::make_unique<NvdecDecoder>(pool, codec, shared);
}

}  // namespace ocelli::cuda
