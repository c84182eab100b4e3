// What Ocelli writes for itself, as a failing disk or a careless edit may leave it.
#include <algorithm>
#include <climits>
#include <fstream>
#include <sstream>

#include "pipeline/calibration/calibration_cache.h"
#include "pipeline/scene/view/view_memory.h"
#include "service/outputs/evidence/video.h"
#include "tests/fuzz/target.h"
#include "tests/support/temp_dir.h"

namespace ocelli::fuzz {
namespace {

std::string contents(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// These files have checksums, and are longer than an input. So an input is an edit: two bytes say where, two
// how much goes, and the rest takes its place.
std::string edited(std::string bytes, const std::string& edit) {
  if (edit.size() < 4) return edit;
  const auto number = [&](std::size_t at) {
    return std::size_t{256} * static_cast<unsigned char>(edit[at]) + static_cast<unsigned char>(edit[at + 1]);
  };
  return bytes.replace(number(0) % (bytes.size() + 1), number(2), edit, 4);
}

void read_view(const std::string& input) {
  static const std::string saved = [] {
    const std::string file = contents(OCELLI_STORED_STATE "/views/door.view");
    return file.substr(file.find('\n') + 1);
  }();
  const std::string bytes = edited(saved, input);
  ViewMemory memory;
  require(memory.load(bytes) == (bytes == saved));
  static const std::string migrated = [] {
    ViewMemory loaded;
    require(loaded.load(saved));
    return loaded.save();
  }();
  require(memory.save() == (bytes == saved ? migrated : ""));
}

// It has no checksum, so most edits make another view, by which a camera is then judged.
void read_proper_view(const std::string& input) {
  static const std::string encoded = view::encode({.reference = {.age = Seconds(2)}});
  const std::string bytes = edited(encoded, input);
  const auto decoded = view::decode_proper_view(bytes);
  require(decoded || bytes != encoded);
  if (!decoded) return;
  const auto again = view::decode_proper_view(encode(*decoded));
  require(again && encode(*again) == encode(*decoded));
  view::Reference reference = decoded->reference;
  view::TamperDetector watch;
  if (decoded->tampering) watch.resume(*decoded->tampering);
  watch.observe({}, Seconds(1), 0, {}, reference);
  differs_materially(*decoded, {reference, watch.open_tampering()});
}

void read_calibration(const std::string& input) {
  static const testing::TempDir folder;
  static const CalibrationCache cache(folder / "calibration", {.id = "cpu"});
  static const Calibration calibration{.software = {DecodingCosts{.cpu_seconds = {1e-4, 2e-9}}}};
  static const std::string saved = [] {
    cache.store(calibration);
    return contents(cache.path());
  }();
  const std::string text = edited(saved, input);
  // A file that is cut to nothing and rewritten is flushed to the disk, and a new one is not.
  std::filesystem::remove(cache.path());
  std::ofstream(cache.path(), std::ios::binary) << text;
  require(cache.load() == (text == saved ? std::optional(calibration) : std::nullopt));
}

// A file among the evidence, with the input as its name, is removed only if it is counted.
void read_evidence_name(const std::string& input) {
  if (input.size() > NAME_MAX || input.find_first_not_of('.') == input.npos ||
      input.starts_with("unfinished") ||
      std::ranges::any_of(input, [](char c) { return c == '/' || c == '\0'; })) {
    return;
  }
  static const testing::TempDir folder;
  const std::filesystem::path path = folder / input;
  std::ofstream(path) << 'x';
  const bool counted = EvidenceStore({path.parent_path()}, 0).bytes() > 0;
  const EvidenceStore emptied({.folder = path.parent_path(), .quota_bytes = 0}, 0);
  require(std::filesystem::remove(path) != counted);
}

// Whatever is taken for a segment is also cut and served.
void read_recording(const std::string& input) {
  static const std::string saved = [] {
    static constexpr std::array<std::uint8_t, 6> slice{0, 0, 0, 1, 0x65, 0x88};
    const auto format = std::make_shared<const StreamFormat>(StreamFormat{.codec = Codec::h264});
    std::vector<KeptUnit> units;
    for (const int time : {0, 3, 1, 2, 4, 5}) {
      units.push_back({.unit = {.bytes = slice,
                                .format = format,
                                .time = MediaTime(time * 40'000),
                                .keyframe = time % 4 == 0},
                       .taken = Instant(MediaTime(time * 40'000))});
    }
    v1::SegmentIndex index;
    const SegmentBytes bytes = make_segment(index, {Codec::h264, {16, 16}, "configuration"}, units, {});
    return bytes.head + bytes.samples;
  }();
  const std::string bytes = edited(saved, input);
  std::istringstream stream(bytes);
  const auto segment = read_segment(stream, bytes.size());
  require(segment || bytes != saved);
  if (!segment) return;

  static const testing::TempDir folder;
  const EvidenceFile file{{1, 0}, EvidenceFormat::segment, 200'000, "door"};
  std::filesystem::remove(folder / file.name());
  std::ofstream(folder / file.name(), std::ios::binary) << bytes;
  const EvidenceStore store({(folder / file.name()).parent_path()}, 1);
  const Cut made =
      cut(store, segments_for(store, "door", 0, 200'000), 0, 200'000, [](const auto&) { return Areas(); });
  if (made.pieces.empty()) return;
  const Video video = make_video(store, made, {});
  require(video.file.read(0, video.file.size()).size() == video.file.size());
  unit_of_sample(bytes.substr(segment->samples_offset), segment->entry, nullptr);
}

const Target stored("stored",
                    {read_view, read_proper_view, read_calibration, read_evidence_name, read_recording});

}  // namespace
}  // namespace ocelli::fuzz
