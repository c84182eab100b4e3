#pragma once

#include <functional>

#include "pipeline/media/nal/keyframe_finder.h"
#include "pipeline/media/nal/reference_chain.h"
#include "pipeline/media/nal/refresh_trial.h"

namespace ocelli::nal {

// Gathers an H.264 or H.265 stream's NAL units into access units of one whole frame each, and says what they
// are. Only the slices decide where a picture ends: a sender's word on that merely saves waiting for the
// next, once it has proved true. One thread at a time.
class AccessUnitAssembler {
 public:
  // `after_gap`: part of this unit is missing, or a picture that it needs. Such a unit is no keyframe, and
  // may be empty.
  using Handler = std::function<void(AccessUnit unit, bool after_gap)>;
  struct Stamp {
    MediaTime time{};
    Instant arrival;
  };

  AccessUnitAssembler(const Syntax& syntax, Handler handler, Pace pace = Pace::waiting);

  // Takes parameter sets from outside the stream.
  void describe(Bytes units);
  // Takes a NAL unit, or several with start codes between them.
  void add(Bytes units, const Stamp& stamp);
  // The same, where the end of the last is lost.
  void add_cut(Bytes units, const Stamp& stamp);

  // Up to so many packets may be lost here. The pictures around the gap show whether that matters.
  void gap(int packets = 0);
  // A slice is lost here.
  void lose_slice();
  // Whether each of the latest few gaps proved to have lost no picture that is needed.
  bool gaps_are_harmless() const;

  // The sender claims that a picture ends here.
  void mark();
  // Whether a picture is held only because such claims are not yet proved. quiet() gives it out, for when
  // nothing has followed for a while.
  bool holding() const;
  void quiet();
  // A picture or a field surely ends here.
  void end_picture();
  // The stream ends here.
  void flush();

  std::size_t held_bytes() const { return picture_ ? picture_->bytes.size() : 0; }

 private:
  // What has come since the latest slice.
  struct Preface {
    std::vector<std::uint8_t> sets;
    std::vector<std::uint8_t> sei;
    std::vector<std::uint8_t> end_of_sequence;
    bool has_sps = false;
    bool changes_sets = false;
    std::optional<int> recovery_count;
  };
  struct Gap {
    int packets = 0;
    bool lost_slice = false;
    bool follows_recovery_point = false;
  };
  struct Picture {
    std::vector<std::uint8_t> bytes;
    std::size_t first_slice_at = 0;
    int sps_id = 0;
    bool has_sets = false;
    AccessUnit unit;
    KeyframeFinder::Signs signs;
    int slices = 0;
    std::uint32_t layout = 0;  // a hash of the slices' addresses
    bool awaits_field = false;
    std::size_t second_field_at = 0;  // 0 until it has one
    bool has_gap = false;             // where a slice may have been
    bool damaged = false;
    bool lacks_reference = false;
  };

  void add_unit(Bytes unit, const Stamp& stamp);
  void add_set(Bytes unit, Kind kind);
  void add_slice(Bytes unit, const Stamp& stamp);
  bool continues_picture(const Slice& slice) const;
  bool is_second_field(const Slice& slice) const;
  void open_picture(const Slice& slice, Bytes unit, const Stamp& stamp);
  bool lacks_reference(const Slice& slice, Bytes unit, MediaTime step);
  bool skips_reference(const Slice& slice, Bytes unit, MediaTime step);
  void extend_picture(const Slice& slice, Bytes unit, const Stamp& stamp);
  void close_picture();
  std::vector<std::uint8_t> as_start(const Picture& picture) const;
  void try_for_refresh(const Picture& picture);
  std::shared_ptr<const StreamFormat> format_of(const Sps& sps);

  const Syntax& syntax_;
  const Handler handler_;
  const Pace pace_;
  ParameterSets sets_;
  ReferenceChain chain_;
  KeyframeFinder keyframes_;
  std::unique_ptr<RefreshTrial> trial_;
  std::shared_ptr<const StreamFormat> format_;  // since the latest keyframe

  Preface preface_;
  std::optional<Gap> gap_;  // since the latest slice
  std::optional<Picture> picture_;
  std::optional<Slice> latest_;  // that is not dependent
  int harmless_gaps_ = 0;
  bool numbers_lie_ = false;   // they have jumped where no picture was missing
  bool layouts_vary_ = false;  // among pictures that were whole

  // Of the picture before.
  std::uint32_t layout_ = 0;
  bool was_whole_ = false;
  int steady_slices_ = 0;  // 0 unless the one before it had the same layout
  MediaTime time_{};
  MediaTime step_{};
  MediaTime reordering_{};  // the longest step back to a B-frame

  bool marked_ = false;  // since the latest slice
  bool markers_lie_ = false;
  // For predicted and for intra pictures, as a camera may cut only the large ones into slices.
  std::array<bool, 2> markers_proved_{};
};

}  // namespace ocelli::nal
