#include "pipeline/media/nal/access_unit_assembler.h"

#include <utility>

#include "pipeline/media/bitstream.h"

namespace ocelli::nal {
namespace {

using Stream = std::vector<std::uint8_t>;

constexpr std::size_t max_preface_bytes = 64 << 10;  // of parameter sets, and of SEI
constexpr int shortest_numbering = ReferenceChain::shortest_numbering;
constexpr int telling_gaps = 4;  // true loss seldom takes only what is needless so often in a row

void append(Stream& to, const Stream& more) {
  to.insert(to.end(), more.begin(), more.end());
}

}  // namespace

AccessUnitAssembler::AccessUnitAssembler(const Syntax& syntax, Handler handler, Pace pace)
    : syntax_(syntax), handler_(std::move(handler)), pace_(pace), sets_(syntax) {}

void AccessUnitAssembler::describe(Bytes units) {
  for (Bytes unit; !(unit = take_unit(units)).empty();) sets_.add(unit);
}

void AccessUnitAssembler::add(Bytes units, const Stamp& stamp) {
  for (Bytes unit; !(unit = take_unit(units)).empty();) add_unit(unit, stamp);
}

void AccessUnitAssembler::add_cut(Bytes units, const Stamp& stamp) {
  Bytes unit = take_unit(units);
  for (Bytes next; !(next = take_unit(units)).empty(); unit = next) add_unit(unit, stamp);
  if (unit.empty() || syntax_.kind(unit) != Kind::slice) return gap();
  add_slice(unit, stamp);
  if (gap_) return lose_slice();  // too little of it is left to be read
  picture_->damaged = true;
}

void AccessUnitAssembler::gap(int packets) {
  if (!gap_) gap_ = Gap{};
  gap_->packets = std::min(gap_->packets + packets, shortest_numbering);
  gap_->follows_recovery_point = preface_.recovery_count.has_value();
}

void AccessUnitAssembler::lose_slice() {
  gap();
  gap_->lost_slice = true;
}

bool AccessUnitAssembler::gaps_are_harmless() const {
  return harmless_gaps_ == telling_gaps;
}

void AccessUnitAssembler::mark() {
  // After a gap, the marker may be that of a slice that is lost.
  if (!picture_ || picture_->awaits_field || gap_) return;
  marked_ = true;
  const bool believed = !markers_lie_ && markers_proved_.at(latest_->type == SliceType::intra);
  if (believed && picture_->slices >= steady_slices_) close_picture();
}

bool AccessUnitAssembler::holding() const {
  return picture_ && marked_ && !markers_lie_;
}

void AccessUnitAssembler::quiet() {
  if (holding()) close_picture();
}

void AccessUnitAssembler::end_picture() {
  if (picture_ && !picture_->awaits_field) close_picture();
}

void AccessUnitAssembler::flush() {
  if (picture_) close_picture();
}

void AccessUnitAssembler::add_unit(Bytes unit, const Stamp& stamp) {
  switch (const Kind kind = syntax_.kind(unit)) {
    case Kind::slice:
      return add_slice(unit, stamp);
    case Kind::vps:
    case Kind::sps:
    case Kind::pps:
      return add_set(unit, kind);
    case Kind::sei:
      if (preface_.sei.size() + unit.size() > max_preface_bytes) return;
      append_unit(preface_.sei, unit);
      if (const auto code = read_recovery_point(unit.subspan(syntax_.header_bytes()))) {
        preface_.recovery_count = syntax_.recovery_count(*code);
      }
      return;
    case Kind::suffix_sei:
      if (picture_) append_unit(picture_->bytes, unit);
      return;
    case Kind::end_of_sequence:
      preface_.end_of_sequence.clear();
      return append_unit(preface_.end_of_sequence, unit.first(syntax_.header_bytes()));
    case Kind::needless:
      return;
  }
}

void AccessUnitAssembler::add_set(Bytes unit, Kind kind) {
  const ParameterSets::Added added = sets_.add(unit);
  if (added.unit.empty()) return;
  preface_.has_sps = preface_.has_sps || kind == Kind::sps;
  preface_.changes_sets = preface_.changes_sets || added.changed;
  if (preface_.sets.size() < max_preface_bytes) append_unit(preface_.sets, added.unit);
}

void AccessUnitAssembler::add_slice(Bytes unit, const Stamp& stamp) {
  const std::optional<Slice> slice = syntax_.read_slice(unit, sets_);
  if (!slice) {
    preface_.sei.clear();
    preface_.recovery_count.reset();
    return gap();
  }
  const bool continues = continues_picture(*slice);
  if (marked_ && (!gap_ || gaps_are_harmless())) {
    if (continues) markers_lie_ = true;
    if (slice->address == 0) markers_proved_.at(latest_->type == SliceType::intra) = true;
  }
  const bool second_field = is_second_field(*slice);
  const bool extends = picture_ && (continues || second_field);
  if (picture_ && gap_ && (extends || !marked_ || markers_lie_)) {
    picture_->has_gap = true;
    picture_->damaged = picture_->damaged || (extends && gap_->lost_slice);
  }

  if (second_field) {
    picture_->awaits_field = false;
    picture_->second_field_at = picture_->bytes.size();
    picture_->damaged = picture_->damaged || slice->address != 0;
  }
  if (!extends) {
    flush();
    open_picture(*slice, unit, stamp);
  } else if (preface_.changes_sets) {
    append(picture_->bytes,
           preface_.sets);  // anything else between slices would end the picture for decoders
    picture_->unit.disposable = false;
  }
  extend_picture(*slice, unit, stamp);
  if (!slice->dependent || !latest_) latest_ = slice;
  preface_ = {};
  gap_.reset();
  marked_ = false;
}

bool AccessUnitAssembler::continues_picture(const Slice& slice) const {
  if (!latest_ || slice.address == 0) return false;
  const auto identity = [](const Slice& of) { return std::tie(of.idr, of.field, of.frame_number, of.order); };
  return slice.dependent || identity(slice) == identity(*latest_);
}

bool AccessUnitAssembler::is_second_field(const Slice& slice) const {
  return picture_ && picture_->awaits_field && slice.field != Field::none && slice.field != latest_->field &&
         slice.frame_number == latest_->frame_number;
}

void AccessUnitAssembler::open_picture(const Slice& slice, Bytes unit, const Stamp& stamp) {
  const Sps& sps = *sets_.sps(slice.sps_id);
  const bool intra = slice.type == SliceType::intra;
  if (slice.type == SliceType::bipredicted) reordering_ = std::max(reordering_, time_ - stamp.time);
  const MediaTime step = std::chrono::abs(stamp.time - std::exchange(time_, stamp.time));
  const bool lacks = latest_ && !slice.idr &&
                     (gap_ ? lacks_reference(slice, unit, step) : skips_reference(slice, unit, step));
  if (gap_ && gap_->follows_recovery_point && (lacks || !latest_)) {
    // It may be that of a lost picture, which held the first part of the refresh.
    preface_.sei.clear();
    preface_.recovery_count.reset();
  }
  Picture& picture = picture_.emplace(Picture{
      .sps_id = slice.sps_id,
      .unit = {.time = stamp.time,
               .disposable = slice.disposable && !preface_.changes_sets && preface_.end_of_sequence.empty()},
      .signs = {.random_access = slice.random_access,
                .skipped_leading = slice.skipped_leading,
                .intra = intra,
                .intra_start = intra,
                .bipredicted = slice.type == SliceType::bipredicted,
                .disposable = slice.disposable,
                .after_sps = preface_.has_sps,
                .recovery_count = preface_.recovery_count,
                .reference_frames = sps.format.reference_frames},
      .awaits_field = slice.field != Field::none,
      .damaged = slice.address != 0,
      .lacks_reference = lacks});
  step_ = latest_ ? step : MediaTime{};
  const std::int64_t order = chain_.add(slice, sps);
  picture.signs.order = sps.order_bits > 0 || !sps.format.allows_b_frames ? order : stamp.time.count();

  const bool may_be_keyframe = intra || slice.random_access || preface_.has_sps || preface_.recovery_count;
  picture.has_sets = may_be_keyframe;
  if (may_be_keyframe) preface_.sets = sets_.units_for(slice.sps_id);
  picture.unit.format = may_be_keyframe || !format_ ? format_of(sps) : format_;
  picture.first_slice_at = preface_.end_of_sequence.size() + preface_.sets.size() + preface_.sei.size();
  picture.bytes.reserve(picture.first_slice_at + start_code.size() + unit.size());
  for (const Stream* part : {&preface_.end_of_sequence, &preface_.sets, &preface_.sei})
    append(picture.bytes, *part);
}

bool AccessUnitAssembler::lacks_reference(const Slice& slice, Bytes unit, MediaTime step) {
  const int hidden = chain_.fewest_hidden(slice, *sets_.sps(slice.sps_id));
  const bool took_long = 2 * step > step_ * std::min(2 * hidden + 1, shortest_numbering) &&
                         (hidden == shortest_numbering || step > 3 * reordering_);
  const bool may_have_wrapped = gap_->packets >= hidden && step_ > MediaTime{} && took_long;
  const bool lacks = gap_->lost_slice || may_have_wrapped || !chain_.leads_to(slice, unit, syntax_, sets_);
  harmless_gaps_ = lacks ? 0 : std::min(harmless_gaps_ + 1, telling_gaps);
  return lacks;
}

// A camera or a relay that is short of bandwidth drops pictures before it numbers the packets. That is
// believed only where the picture's time and its number both show it, as encoders get either wrong.
bool AccessUnitAssembler::skips_reference(const Slice& slice, Bytes unit, MediaTime step) {
  const Sps& sps = *sets_.sps(slice.sps_id);
  if (numbers_lie_ || step_ == MediaTime{} || !chain_.jumps_to(slice, sps)) return false;
  if (2 * step > 3 * step_) return !chain_.leads_to(slice, unit, syntax_, sets_);
  numbers_lie_ = sps.frame_number_bits > 0 && step == step_ && !sps.format.allows_b_frames;
  return false;
}

void AccessUnitAssembler::extend_picture(const Slice& slice, Bytes unit, const Stamp& stamp) {
  Picture& picture = *picture_;
  append_unit(picture.bytes, unit);
  picture.unit.arrival = stamp.arrival;
  picture.layout = picture.layout * 1000003U + slice.address + 1;
  ++picture.slices;
  if (slice.dependent) return;
  picture.unit.b_frame = picture.unit.b_frame || slice.type == SliceType::bipredicted;
  picture.unit.disposable = picture.unit.disposable && slice.disposable;
  // A keyframe's second field may be predicted from its first.
  if (picture.second_field_at == 0 && slice.type != SliceType::intra) picture.signs.intra = false;
}

void AccessUnitAssembler::close_picture() {
  Picture picture = std::move(*picture_);
  picture_.reset();
  // Most encoders cut every picture alike, which shows whether a gap held a slice.
  const bool usual_layout = picture.layout == std::exchange(layout_, picture.layout);
  steady_slices_ = usual_layout ? picture.slices : 0;
  const bool whole = !picture.damaged && !picture.has_gap;
  if (std::exchange(was_whole_, whole) && whole && !usual_layout) layouts_vary_ = true;
  const bool damaged = picture.damaged || (picture.has_gap && (!usual_layout || layouts_vary_));

  AccessUnit& unit = picture.unit;
  if (picture.second_field_at > 0) unit.second_field_bytes = picture.bytes.size() - picture.second_field_at;
  keyframes_.judge(picture.signs, unit);
  unit.keyframe = unit.keyframe && !damaged;
  if (!damaged) try_for_refresh(picture);
  if (unit.keyframe && !picture.has_sets) unit.format = format_of(*sets_.sps(picture.sps_id));
  if (unit.keyframe || !format_) format_ = unit.format;
  unit.format = format_;
  if (unit.keyframe && !picture.signs.random_access) picture.bytes = as_start(picture);
  // A decoder must start afresh at this keyframe, as the pictures after it may refer to what is lost.
  if (unit.keyframe && picture.lacks_reference) {
    handler_({.format = format_, .time = unit.time, .arrival = unit.arrival}, true);
  }

  if (picture.bytes.capacity() > picture.bytes.size() * 5 / 4)
    picture.bytes.shrink_to_fit();  // clips keep it
  const auto bytes = std::make_shared<const Stream>(std::move(picture.bytes));
  unit.bytes = *bytes;
  unit.owner = bytes;
  const bool after_gap = damaged || (picture.lacks_reference && !unit.keyframe);
  handler_(std::move(unit), after_gap);
}

// Its bytes, with what a decoder needs to start at a picture that is not an IDR picture.
Stream AccessUnitAssembler::as_start(const Picture& picture) const {
  Stream bytes = picture.has_sets ? Stream{} : sets_.units_for(picture.sps_id);
  const auto first_slice = picture.bytes.begin() + static_cast<std::ptrdiff_t>(picture.first_slice_at);
  bytes.insert(bytes.end(), picture.bytes.begin(), first_slice);
  if (!picture.signs.recovery_count && !syntax_.recovery_point().empty())
    append_unit(bytes, syntax_.recovery_point());
  bytes.insert(bytes.end(), first_slice, picture.bytes.end());
  return bytes;
}

void AccessUnitAssembler::try_for_refresh(const Picture& picture) {
  if (!keyframes_.suspects_refresh()) return trial_.reset();
  if (!trial_) trial_ = RefreshTrial::begin(pace_);
  if (!trial_) return;
  const auto bytes = std::make_shared<const Stream>(as_start(picture));
  trial_->add({.bytes = *bytes,
               .owner = bytes,
               .format = format_of(*sets_.sps(picture.sps_id)),
               .keyframe = true,
               .disposable = picture.signs.disposable});
  if (const std::optional<int> pictures = trial_->result()) keyframes_.learn_refresh(*pictures);
}

// A new format opens a new decoder, which is not worth it for a declared rate alone.
std::shared_ptr<const StreamFormat> AccessUnitAssembler::format_of(const Sps& sps) {
  StreamFormat format = sps.format;
  if (format_) {
    format.declared_fps = format_->declared_fps;
    format.description = format_->description;
    if (format == *format_) return format_;
    format.declared_fps = sps.format.declared_fps;
  }
  format.description = description_of(format);
  return std::make_shared<const StreamFormat>(std::move(format));
}

}  // namespace ocelli::nal
