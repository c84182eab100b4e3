#include "service/cli/command_line.h"

#include <iostream>

#include "pipeline/capture/source.h"
#include "service/cli/flags/groups.h"
#include "service/cli/flags/program.h"
#include "service/cli/reference.h"
#include "service/fleet/camera_definition.h"
#include "service/model/text.h"
#include "service/model/version.h"
#include "service/tools/output.h"
#include "service/tools/process.h"

namespace ocelli {
namespace {

using namespace cli;

constexpr int exit_failed = 1;
constexpr int exit_usage = 2;

// On the program's own flags, so that a command's win over it.
void add_client_environment(Program& program) {
  for (const auto& [flag, variable] : {std::pair("--server", "OCELLI_SERVER"),
                                       {"--token-file", "OCELLI_TOKEN_FILE"},
                                       {"--tls", "OCELLI_TLS"},
                                       {"--tls-ca", "OCELLI_TLS_CA"},
                                       {"--tls-cert", "OCELLI_TLS_CERT"},
                                       {"--tls-key", "OCELLI_TLS_KEY"}}) {
    program.app.get_option(flag)->envname(variable);
  }
  if (const char* token = secure_getenv("OCELLI_TOKEN")) program.client.security.token = token;
}

void add_reference(Program& program) {
  program.app.add_subcommand("crd", "Print the Camera resource's definition, for Kubernetes")->callback([] {
    print(fleet::camera_definition());
  });
  program.app.add_subcommand("manual", "Print the manual page")->callback([&] {
    print(manual_page(program.app));
  });
  program.app.add_subcommand("completion", "Print the completion for bash")->callback([&] {
    print(bash_completion(program.app));
  });
}

void add_commands(Program& program) {
  program.app.set_version_flag("--version", std::string("ocelli ") + version());
  program.app.require_subcommand(0, 1);
  program.add_client_flags(program.app);
  add_client_environment(program);
  // In the order of the help.
  add_serve(program);
  add_controller(program);
  add_cameras(program);
  add_capacity(program);
  add_devices(program);
  add_events(program);
  add_snapshot(program);
  add_evidence(program);
  add_probe(program);
  add_backup(program);
  add_analyze(program);
  add_simulate(program);
  add_discover(program);
  add_reference(program);
  add_doctor(program);
  add_health(program);
}

// The parser quotes arguments that it cannot place, and any of them may hold a secret.
std::string without_secrets(std::string message, std::span<const char* const> arguments) {
  for (const std::string argument : arguments) {
    if (argument.starts_with("--password") && !argument.starts_with("--password-file")) {
      return "a password is given with --password-file, so that other users cannot see it";
    }
    if (argument == "--token" || argument.starts_with("--token=")) {
      return "a token is given with --token-file or OCELLI_TOKEN, so that other users cannot see it";
    }
    const auto safe = redact_uri(argument);
    if (const auto at = message.find(argument); at != std::string::npos)
      message.replace(at, argument.size(), safe);
  }
  return message;
}

int refuse_usage(const CLI::App& app, std::string problem) {
  std::string command = "ocelli";
  const auto* named = &app;
  while (!named->get_subcommands().empty()) {
    named = named->get_subcommands().front();
    command += " " + named->get_name();
  }
  std::vector<std::string> choices;
  for (const auto* choice : named->get_subcommands({})) choices.push_back(choice->get_name());
  if (const auto rest = named->remaining();
      !choices.empty() && !rest.empty() && !rest.front().starts_with('-')) {
    problem = "unknown command " + quote(rest.front()) + ": the commands are " + join(choices, ", ");
  }
  const char* const see = problem.ends_with('?') ? " See '" : "; see '";
  std::cerr << "ocelli: " << printable(problem) << see << command << " --help'\n";
  return exit_usage;
}

}  // namespace

int run_command_line(int argc, const char* const* argv, const DeviceOpener& open_device) {
  prepare_process();
  Program program(open_device);
  add_commands(program);
  CLI::App& app = program.app;
  try {
    app.parse(argc, argv);
    if (!app.get_subcommands().empty()) return 0;
    std::cerr << app.help();
    return exit_usage;
  } catch (const CLI::Success& shown) {
    return app.exit(shown);
  } catch (const CLI::ParseError& error) {
    return refuse_usage(app, without_secrets(error.what(), {argv, argv + argc}));
  } catch (const UsageError& error) {
    return refuse_usage(app, error.what());
  } catch (const std::exception& error) {
    std::cerr << "ocelli: " << printable(error.what()) << '\n';
    return exit_failed;
  }
}

}  // namespace ocelli
