#include "service/cli/analyze_flags.h"

#include "service/cli/common_flags.h"

namespace ocelli::cli {

void add_analyze(const Command& program) {
  const auto command = program.add_command("analyze", "Analyse a video file");
  auto& flags = command.runs(analyze);
  command.text("INPUT", flags.input, "", "An MP4, MKV, AVI or TS file").required();
  command.choice("--device", flags.device, {"auto", "cpu", "cuda"},
                 "What analyses; auto takes the GPU if there is one");
  command.number("--gpu", flags.gpu, "Which GPU, counted from 0");
  add_decoder(command, flags.decoder);
  add_settings(command, flags.settings);
  command.text("--start-time", flags.start_time, "TIME", "When the clip begins [1970-01-01T00:00:00Z]");
  command.text("--events", flags.events, "FILE.jsonl", "Write the events, one a line");
  command.text("--masks", flags.masks, "DIR",
               "Write each analysed frame's mask at the analysis size, as 000001.png and on");
  command.text("--edges", flags.edges, "DIR", "Write each analysed frame's edges, likewise");
  command.text("--tracks", flags.tracks, "FILE.txt",
               "Write the tracks, as MOTChallenge rows in source pixels");
  command.text("--video", flags.video, "FILE.mp4",
               "Write the clip with masks, tracks, zones and lines drawn on it");
  command.add_json();
}

}  // namespace ocelli::cli
