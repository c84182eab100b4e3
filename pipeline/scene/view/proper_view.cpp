#include "pipeline/scene/view/proper_view.h"

#include <algorithm>
#include <cmath>

namespace ocelli::view {
namespace {

// It changes with the layout or the meaning of what follows.
constexpr std::string_view format = "ocelli proper view 1\n";

// A number in fixed point, with its lowest byte first.
struct Field {
  int bytes;
  double unit = 1;  // steps in 1
  double least = 0;

  double top() const { return std::ldexp(1, 8 * bytes) - 1; }
};

constexpr Field optics{4};
constexpr Field age{2, 16};
constexpr Field level{2, BlockCell::detail_unit};
constexpr Field luma{2, BlockCell::luma_unit, Reference::unknown};
constexpr Field share{1, BlockCell::whole_share};
constexpr Field kind{1};  // 0 for no tampering
constexpr Field duration{4};

constexpr std::array kinds{TamperKind::covered, TamperKind::defocused, TamperKind::moved};
constexpr std::size_t encoded_bytes =
    format.size() + optics.bytes + age.bytes + level.bytes + level.bytes + kind.bytes + share.bytes +
    duration.bytes + std::size_t{BlockStats::cell_count} * (luma.bytes + level.bytes + share.bytes);

void put(Field field, double value, std::string& bytes) {
  const auto steps = std::llround(std::clamp((value - field.least) * field.unit, 0.0, field.top()));
  for (int i = 0; i < field.bytes; ++i) bytes += static_cast<char>(steps >> (8 * i));
}

double take(Field field, std::string_view& bytes) {
  std::uint32_t steps = 0;
  for (int i = 0; i < field.bytes; ++i)
    steps |= std::uint32_t{static_cast<std::uint8_t>(bytes[i])} << (8 * i);
  bytes.remove_prefix(field.bytes);
  return steps / field.unit + field.least;
}

std::optional<TamperKind> kind_of(const ProperView& view) {
  return view.tampering ? std::optional(view.tampering->kind) : std::nullopt;
}

// The added gray level keeps the noise of a dark picture from counting.
bool apart(float a, float b, float ratio) {
  return std::max(a, b) + 1 > ratio * (std::min(a, b) + 1);
}

}  // namespace

std::string encode(const ProperView& view) {
  const Reference& reference = view.reference;
  std::string bytes(format);
  put(optics, reference.optics, bytes);
  put(age, std::floor(reference.age.count() * age.unit) / age.unit, bytes);
  put(level, reference.recent_contrast, bytes);
  put(level, reference.coarse.colour, bytes);
  const OpenTampering open = view.tampering.value_or(OpenTampering{});
  const auto place = std::ranges::find(kinds, open.kind) - kinds.begin();
  put(kind, view.tampering ? static_cast<double>(place + 1) : 0, bytes);
  put(share, open.needed_to_return, bytes);
  put(duration, open.duration.count(), bytes);
  for (const float cell : reference.coarse.luma) put(luma, cell, bytes);
  for (const float cell : reference.coarse.detail) put(level, cell, bytes);
  for (const float cell : reference.coarse.edges) put(share, cell, bytes);
  return bytes;
}

std::optional<ProperView> decode_proper_view(std::string_view bytes) {
  if (bytes.size() != encoded_bytes || !bytes.starts_with(format)) return std::nullopt;
  bytes.remove_prefix(format.size());
  const auto next = [&](Field field) { return static_cast<float>(take(field, bytes)); };
  ProperView view;
  Reference& reference = view.reference;
  reference.optics = static_cast<std::uint32_t>(take(optics, bytes));
  reference.age = Seconds(take(age, bytes));
  reference.recent_contrast = next(level);
  reference.coarse.colour = next(level);
  const auto number = static_cast<std::size_t>(take(kind, bytes));
  const float needed_to_return = next(share);
  const Seconds open_for(take(duration, bytes));
  if (number > kinds.size()) return std::nullopt;
  if (number > 0) view.tampering = {kinds.at(number - 1), needed_to_return, open_for};
  for (float& cell : reference.coarse.luma) cell = next(luma);
  for (float& cell : reference.coarse.detail) cell = next(level);
  for (float& cell : reference.coarse.edges) cell = next(share);
  return view;
}

// Each limit is well inside the change at which tampering is suspected.
bool differs_materially(const ProperView& a, const ProperView& b) {
  const Reference& was = a.reference;
  const Reference& now = b.reference;
  if (was.established() != now.established()) return true;
  if (!now.established()) return false;
  const auto hidden_in_one = [&](int i) { return (was.coarse.luma[i] < 0) != (now.coarse.luma[i] < 0); };
  if (kind_of(a) != kind_of(b) || was.optics != now.optics || share_of_cells(hidden_in_one) > 0) return true;
  const Structure known = structure_of(was.coarse.luma);
  const Structure seen = structure_of(now.coarse.luma);
  return (std::max(known.contrast, seen.contrast) >= least_contrast && share_kept(known, seen) < 0.9F) ||
         apart(mean(was.coarse.luma), mean(now.coarse.luma), 1.15F) ||
         apart(mean(was.coarse.detail), mean(now.coarse.detail), 1.15F) ||
         apart(was.recent_contrast, now.recent_contrast, 1.3F) ||
         paler(was.coarse.colour, now.coarse.colour, 0.5F) ||
         paler(now.coarse.colour, was.coarse.colour, 0.5F);
}

}  // namespace ocelli::view
