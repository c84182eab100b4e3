#include "pipeline/capture/rtp/track_description.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>

#include "pipeline/media/nal/annex_b.h"

namespace ocelli {
namespace {

// Debian's Abseil has a string view of its own.
absl::string_view to_absl(std::string_view text) {
  return {text.data(), text.size()};
}

// Those that can be read, whatever parts them.
std::vector<int> numbers_in(const std::string& text) {
  std::vector<int> numbers;
  for (const absl::string_view word : absl::StrSplit(text, absl::ByAnyChar(" ,-xX*"))) {
    if (int number = 0; absl::SimpleAtoi(word, &number)) numbers.push_back(number);
  }
  return numbers;
}

}  // namespace

std::string_view RtpFormat::parameter(std::string_view name) const {
  for (const absl::string_view pair : absl::StrSplit(parameters, ';')) {
    const std::size_t equals = pair.find('=');
    if (equals == absl::string_view::npos) continue;
    if (absl::AsciiStrToLower(absl::StripAsciiWhitespace(pair.substr(0, equals))) != name) continue;
    const absl::string_view value = absl::StripAsciiWhitespace(pair.substr(equals + 1));
    return {value.data(), value.size()};
  }
  return {};
}

std::vector<std::uint8_t> RtpFormat::parameter_sets() const {
  std::vector<std::uint8_t> sets;
  for (const char* name : {"sprop-parameter-sets", "sprop-vps", "sprop-sps", "sprop-pps"}) {
    for (const absl::string_view text : absl::StrSplit(to_absl(parameter(name)), absl::ByAnyChar(", \""))) {
      std::string set;
      // Cameras pad it wrongly.
      if (!absl::Base64Unescape(text.substr(0, text.find('=')), &set) || set.empty()) continue;
      nal::append_unit(sets, {reinterpret_cast<const std::uint8_t*>(set.data()), set.size()});
    }
  }
  return sets;
}

std::optional<Size> TrackDescription::size() const {
  constexpr int longest_side = 0xFFFF;
  for (const std::string name : {"x-dimensions", "framesize", "cliprect"}) {
    const auto found = attributes.find(name);
    const std::vector<int> numbers = numbers_in(found == attributes.end() ? "" : found->second);
    if (numbers.size() < 2) continue;
    Size size{numbers[numbers.size() - 2], numbers.back()};
    if (name == "cliprect") std::swap(size.width, size.height);  // top, left, bottom, right
    if (size.pixels() > 0 && std::max(size.width, size.height) <= longest_side) return size;
  }
  return std::nullopt;
}

double TrackDescription::fps() const {
  for (const char* name : {"framerate", "x-framerate"}) {
    const auto found = attributes.find(name);
    double fps = 0;
    if (found != attributes.end() && absl::SimpleAtod(found->second, &fps) && fps >= 0.001 && fps <= 1000) {
      return fps;
    }
  }
  return 0;
}

}  // namespace ocelli
