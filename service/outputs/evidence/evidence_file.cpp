#include "service/outputs/evidence/evidence_file.h"

#include <fmt/core.h>

#include <array>
#include <charconv>

#include "ocelli/v1/event.pb.h"
#include "service/model/names.h"

namespace ocelli {
namespace {

// In the order of EvidenceFormat.
constexpr std::array<std::string_view, 9> extensions = {
    ".jpg", ".mp4", ".mov", ".picture", ".no-picture", ".open", ".clip", ".no-clip", ".mp4"};

// Takes a number and the character after it off the front, as far as there are any.
std::int64_t take_number(std::string_view& text, int base = 10) {
  std::int64_t number = 0;
  text.remove_prefix(std::from_chars(text.data(), text.data() + text.size(), number, base).ptr - text.data());
  if (!text.empty()) text.remove_prefix(1);
  return number;
}

}  // namespace

EvidenceKey evidence_key(const v1::Event& event) {
  return {event_sequence(event.id()), event.time().seconds() * 1'000'000 + event.time().nanos() / 1000};
}

std::optional<EvidenceFile> EvidenceFile::named(std::string_view name) {
  std::string_view rest = name.substr(0, name.rfind('.'));
  EvidenceFile file;
  file.key.sequence = take_number(rest, 16);
  file.key.time_us = take_number(rest);
  file.end_us = take_number(rest);
  file.camera = rest;
  for (std::size_t format = 0; format < extensions.size() && file.key.sequence >= 0; ++format) {
    file.format = static_cast<EvidenceFormat>(format);
    if (name.ends_with(extensions.at(format)) && file.name() == name) return file;
  }
  return std::nullopt;
}

std::string EvidenceFile::name() const {
  return fmt::format("{}-{}{}{}", event_id(key.sequence), key.time_us,
                     format == EvidenceFormat::segment ? fmt::format("-{}-{}", end_us, camera) : "",
                     extensions.at(static_cast<std::size_t>(format)));
}

}  // namespace ocelli
