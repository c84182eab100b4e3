#include "service/cli/command.h"
#include "service/cli/inventory_commands.h"

namespace ocelli::cli {
namespace {

void add_file(const Command& command, InventoryFlags& flags) {
  command.text("FILE", flags.file, "", "A .csv or .yaml file, or -").required();
  command.choice("--format", flags.format, {"csv", "yaml"}, "The file's format, whatever it is called");
}

}  // namespace

void add_import_and_export(const Command& cameras) {
  const auto in = cameras.add_client_command("import", "Add and update cameras from a CSV or YAML file");
  auto& flags = in.runs(import_cameras);
  add_file(in, flags);
  in.toggle("--dry-run", flags.dry_run, "Only show the difference");
  in.toggle("--replace", flags.replace, "Return what the file does not name to its default");
  in.text("--defaults", flags.defaults, "FILE.yaml", "Defaults and groups for the cameras");
  in.text("--password-file", flags.password_file, "FILE",
          "Holds the password of cameras that the file gives none");

  const auto out =
      cameras.add_client_command("export", "Write the cameras to a CSV or YAML file, without secrets");
  add_file(out, out.runs(export_cameras));
}

}  // namespace ocelli::cli
