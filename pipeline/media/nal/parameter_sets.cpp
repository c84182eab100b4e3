#include "pipeline/media/nal/parameter_sets.h"

#include <algorithm>

namespace ocelli::nal {
namespace {

using Unit = std::vector<std::uint8_t>;

constexpr std::size_t max_set_bytes = 4096;  // twice what every scaling list takes
constexpr int longest_vui_bits = 1024;

// Keeps the bits before one that is set, and ends the unit with flags that are off.
Unit cut_at(Bytes unit, std::size_t bit) {
  const Bytes kept = unit.first(bit / 8 + 1);
  Unit cut(kept.begin(), kept.end());
  cut.back() &= 0xFF00 >> bit % 8;
  for (const std::uint8_t byte : {0x00, 0x80}) {
    if (cut.size() >= 2 && cut.back() == 0 && cut[cut.size() - 2] == 0 && byte == 0) cut.push_back(3);
    cut.push_back(byte);
  }
  return cut;
}

// Every part of the VUI hangs on a flag, so the longest start of the unit that can be read loses only the
// part that is broken.
Unit with_shorter_vui(const Syntax& syntax, Bytes unit) {
  const int bits = static_cast<int>(8 * unit.size());
  for (int bit = bits - 1; bit >= std::max(8 * syntax.header_bytes(), bits - longest_vui_bits); --bit) {
    if ((unit[bit / 8] & 0x80 >> bit % 8) == 0) continue;
    Unit cut = cut_at(unit, bit);
    Bytes rest = cut;
    if (take_unit(rest).size() == cut.size() && syntax.read_sps(cut).sps) return cut;
  }
  return {};
}

ParameterSets::Added replace(Unit& stored, Bytes unit) {
  const bool changed = !std::ranges::equal(stored, unit);
  if (changed) stored.assign(unit.begin(), unit.end());
  return {stored, changed};
}

}  // namespace

ParameterSets::Added ParameterSets::add(Bytes unit) {
  if (unit.size() > max_set_bytes || std::ssize(unit) <= syntax_.header_bytes()) return {};
  const Kind kind = syntax_.kind(unit);
  if (kind == Kind::sps) return add_sps(unit);
  if (kind == Kind::vps) return replace(vps_[unit[syntax_.header_bytes()] >> 4], unit);
  const std::optional<Pps> fields = kind == Kind::pps ? syntax_.read_pps(unit) : std::nullopt;
  if (!fields) return {};
  StoredPps& stored = pps_[fields->id];
  stored.fields = *fields;
  return replace(stored.unit, unit);
}

ParameterSets::Added ParameterSets::add_sps(Bytes unit) {
  for (const auto& [id, stored] : sps_) {
    if (std::ranges::equal(stored.sent, unit)) return {stored.mended};
  }
  const Unit sent(unit.begin(), unit.end());
  Unit mended = sent;
  Syntax::SpsReading reading = syntax_.read_sps(unit);
  if (reading.broken_vui) {
    mended = with_shorter_vui(syntax_, unit);
    if (!mended.empty()) reading = syntax_.read_sps(mended);
  }
  if (!reading.sps) return {};
  StoredSps& stored = sps_[reading.sps->id];
  stored = {sent, std::move(mended), std::move(*reading.sps)};
  return {stored.mended, true};
}

const Sps* ParameterSets::sps(int id) const {
  const auto found = sps_.find(id);
  return found == sps_.end() ? nullptr : &found->second.fields;
}

const Pps* ParameterSets::pps(int id) const {
  const auto found = pps_.find(id);
  return found == pps_.end() ? nullptr : &found->second.fields;
}

std::vector<std::uint8_t> ParameterSets::units_for(int sps_id) const {
  Unit stream;
  for (const auto& [id, unit] : vps_) append_unit(stream, unit);
  append_unit(stream, sps_.at(sps_id).mended);
  for (const auto& [id, stored] : pps_) {
    if (stored.fields.sps_id == sps_id) append_unit(stream, stored.unit);
  }
  return stream;
}

}  // namespace ocelli::nal
