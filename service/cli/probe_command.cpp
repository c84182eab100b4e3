#include <fmt/core.h>

#include <cmath>

#include "ocelli/v1/probe.pb.h"
#include "pipeline/decode/probe.h"
#include "pipeline/media/profile.h"
#include "pipeline/media/still_image.h"
#include "service/cli/client.h"
#include "service/cli/command.h"
#include "service/cli/common_flags.h"
#include "service/cli/process.h"
#include "service/cli/table.h"
#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

using Report = v1::ProbeReport;

// The outcomes list the causes in their order.
static_assert(Report::FAILED + static_cast<int>(Cause::untrusted) == Report::Outcome_MAX);

// Without its snapshot.
Report to_report(const Probe& found) {
  Report report;
  report.set_outcome(Report::OK);
  if (found.failure) {
    report.set_outcome(static_cast<Report::Outcome>(Report::FAILED + static_cast<int>(found.failure->cause)));
    report.set_reason(printable(found.failure->reason));
  }
  if (!found.format) return report;
  const StreamFormat& format = *found.format;
  report.set_codec(std::string(to_string(format.codec)));
  report.set_width(format.size.width);
  report.set_height(format.size.height);
  report.set_fps(found.fps);
  report.set_bits_per_second(found.bits_per_second);
  if (format.declared_fps > 0) report.set_declared_fps(format.declared_fps);
  if (found.keyframe_interval) report.set_keyframe_interval_seconds(found.keyframe_interval->count());
  report.set_first_keyframe_seconds(found.first_keyframe.count());
  report.set_watched_seconds(found.watched.count());
  report.set_damaged_frames(found.damaged_units);
  if (format.codec != Codec::other && found.fps > 0) {
    const std::int64_t bits = rounded_bit_rate(found.bits_per_second);
    report.set_profile(to_string(StreamInfo{format.size, std::clamp(std::round(found.fps), 1.0, 240.0),
                                            format.codec, bits, format.reference_frames, found.b_frames,
                                            format.chroma, format.bit_depth, format.interlaced}));
  }
  return report;
}

struct ProbeFlags {
  SourceFlags camera;
  std::string output = "probe.jpg";
  double seconds = 25;
};

std::string text_of(const Report& report) {
  if (report.codec().empty()) return {};
  Table table({"", ""});
  table.add({"Codec", report.codec()});
  table.add({"Size", fmt::format("{}x{}", report.width(), report.height())});
  if (report.fps() > 0) {
    const auto declared =
        report.has_declared_fps() ? ", " + rounded(report.declared_fps()) + " declared" : "";
    table.add({"Rate", fmt::format("{} fps measured{}", rounded(report.fps()), declared)});
    table.add({"Bit rate", rate(report.bits_per_second(), "b/s")});
  }
  table.add({"Keyframe interval", report.has_keyframe_interval_seconds()
                                      ? duration(report.keyframe_interval_seconds())
                                      : "over " + duration(report.watched_seconds())});
  table.add({"First keyframe", "after " + duration(report.first_keyframe_seconds())});
  if (report.damaged_frames() > 0) {
    table.add({"Damaged", {counted(report.damaged_frames(), "frame") + ", by lost packets", Tone::warning}});
  }
  if (!report.profile().empty()) table.add({"Profile", report.profile()});
  if (!report.snapshot().empty()) table.add({"Snapshot", report.snapshot()});
  return table.text();
}

// Such as "wrong password".
std::string in_words(Report::Outcome outcome) {
  std::string words = lower_case(Report::Outcome_Name(outcome));
  std::replace(words.begin(), words.end(), '_', ' ');
  return words;
}

void show_probe(const ProbeFlags& flags, const Output& output) {
  const auto extension = lower_case(std::filesystem::path(flags.output).extension().string());
  if (extension != ".jpg" && extension != ".jpeg" && extension != ".png") {
    throw UsageError("--output must end in .jpg or .png, not " + quote(extension));
  }
  survive_broken_pipes();
  const Probe found = probe_camera(source_of(flags.camera), Seconds(flags.seconds));
  Report report = to_report(found);
  if (found.picture) {
    const FrameView picture = found.picture->view();
    OutputFile(flags.output).write(extension == ".png" ? encode_png(picture) : encode_jpeg(picture));
    report.set_snapshot(printable(flags.output));
  }
  show(output, report, text_of(report));
  if (report.outcome() == Report::OK) return;
  throw Error(ErrorCode::unavailable, in_words(report.outcome()) + ": " + report.reason());
}

}  // namespace

void add_probe(const Command& program) {
  const auto command = program.add_command("probe", "Show what a camera sends, or why it does not");
  auto& flags = command.runs(show_probe);
  command.text("URI", flags.camera.uri, "", "The camera; no service is needed").required();
  add_source_flags(command, flags.camera);
  command.text("-o,--output", flags.output, "FILE", "Where the snapshot goes, a .jpg or .png file");
  command.number("--seconds", flags.seconds, "The longest to wait for a second keyframe").range(1.0, 600.0);
  command.add_json();
}

}  // namespace ocelli::cli
