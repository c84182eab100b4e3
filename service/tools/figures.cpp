#include "service/tools/figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>

namespace ocelli::cli {
namespace {

std::string scaled(double value, double step, std::initializer_list<const char*> prefixes,
                   std::string_view unit) {
  const auto* prefix = prefixes.begin();
  for (; value >= step && prefix + 1 != prefixes.end(); ++prefix) value /= step;
  return fmt::format("{} {}{}", rounded(value), *prefix, unit);
}

}  // namespace

std::string count(std::uint64_t value) {
  return value < 1000 ? std::to_string(value) : fmt::format("{},{:03}", count(value / 1000), value % 1000);
}

std::string counted(std::uint64_t value, std::string_view noun) {
  return fmt::format("{} {}{}", count(value), noun, value == 1 ? "" : "s");
}

std::string rounded(double value) {
  if (value >= 100) return count(std::llround(value));
  return std::abs(value) < 0.0001 ? "0" : fmt::format("{:.3g}", value);
}

std::string percent(double ratio) {
  // 99.96% must not pass for all of them.
  return ratio > 0.99 && ratio < 1 ? fmt::format("{:.2f}%", std::floor(ratio * 10000) / 100)
                                   : rounded(100 * ratio) + "%";
}

std::string bytes(double value) {
  return scaled(value, 1024, {"", "Ki", "Mi", "Gi", "Ti"}, "B");
}

std::string rate(double value, std::string_view unit) {
  return scaled(value, 1000, {"", "k", "M", "G"}, unit);
}

std::string duration(double seconds) {
  if (seconds < 1) return rounded(std::max(0.0, seconds) * 1000) + " ms";
  if (seconds < 120) return fmt::format("{:.{}f} s", seconds, seconds < 10 ? 1 : 0);
  if (seconds < 2 * 3600) return fmt::format("{:.0f} min", seconds / 60);
  if (seconds < 2 * 86400) return fmt::format("{:.0f} h", seconds / 3600);
  return fmt::format("{:.0f} d", seconds / 86400);
}

std::string clock_position(double seconds) {
  const auto hundredths = std::llround(seconds * 100);
  return fmt::format("{}:{:02}.{:02}", hundredths / 6000, hundredths / 100 % 60, hundredths % 100);
}

std::string bar(double ratio) {
  constexpr int width = 20;
  const auto filled = std::lround(std::clamp(ratio, 0.0, 1.0) * width);
  std::string text;
  for (int i = 0; i < width; ++i) text += i < filled ? "█" : "░";
  return text;
}

}  // namespace ocelli::cli
