#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "service/cli/command.h"
#include "service/cli/output.h"
#include "service/fleet/camera_definition.h"
#include "service/model/text.h"
#include "service/model/version.h"

// The manual and the completion are written from the tree of commands that parses the command line, so they
// cannot go stale.
namespace ocelli::cli {
namespace {

struct NamedCommand {
  std::string path;  // "ocelli cameras add"
  const CLI::App* app;
};

void gather(const NamedCommand& command, std::vector<NamedCommand>& all) {
  all.push_back(command);
  for (const auto* inner : command.app->get_subcommands({})) {
    gather({command.path + " " + inner->get_name(), inner}, all);
  }
}

std::vector<NamedCommand> commands_of(const CLI::App& program) {
  std::vector<NamedCommand> all;
  gather({program.get_name(), &program}, all);
  return all;
}

std::vector<std::string> flags_of(const CLI::Option& option) {
  std::vector<std::string> flags;
  for (const auto& name : option.get_snames()) flags.push_back("-" + name);
  for (const auto& name : option.get_lnames()) flags.push_back("--" + name);
  return flags;
}

// Empty for a flag that takes none. CLI11 appends what its validators say of themselves.
std::string value_of(const CLI::Option& option) {
  if (option.get_items_expected_max() == 0) return {};
  const auto type = option.get_type_name();
  return type.substr(0, std::min(type.find(":INT"), type.find(":FLOAT")));
}

std::string roff(const std::string& text) {
  return "\\&" + absl::StrReplaceAll(text, {{"\\", "\\e"}, {"-", "\\-"}, {"~", "\\(ti"}});
}

// The options that say how to reach the service are described once, with the program's own.
bool repeats(const CLI::Option& option, const CLI::App& program) {
  const auto* first = program.get_option_no_throw(option.get_name());
  return first != nullptr && first != &option && first->get_description() == option.get_description();
}

std::string manual_section(const NamedCommand& command, const CLI::App& program) {
  std::string usage = command.path;
  std::string options;
  for (const auto* option : command.app->get_options()) {
    if (option == command.app->get_help_ptr() || repeats(*option, program)) continue;
    auto term = join(flags_of(*option), ", ");
    if (term.empty()) {
      term = option->get_name(true);
      const auto argument = term + (option->get_items_expected_max() > 1 ? "..." : "");
      usage += " " + (option->get_required() ? argument : "[" + argument + "]");
    } else if (const auto value = value_of(*option); !value.empty()) {
      term += " " + value;
    }
    auto help = option->get_description();
    if (!option->get_default_str().empty()) help += " [" + option->get_default_str() + "]";
    if (!option->get_envname().empty()) help += "; also read from $" + option->get_envname();
    options += fmt::format(".TP\n\\fB{}\\fR\n{}\n", roff(term), roff(help));
  }
  return fmt::format(".SS \"{}\"\n{}\n{}", roff(usage), roff(command.app->get_description()), options);
}

// The arguments of compgen for the value of an option.
std::string value_completion(const std::string& value) {
  if (value.find('|') != std::string::npos) return "-W '" + absl::StrReplaceAll(value, {{"|", " "}}) + "'";
  if (value == "DIR") return "-d";
  return value.starts_with("FILE") ? "-f" : "-W ''";
}

std::string manual_page(const CLI::App& program) {
  auto page = fmt::format(R"(.TH OCELLI 1 "" "Ocelli {}" "User Commands"
.SH NAME
ocelli \- real-time video analytics for hundreds of cameras a GPU
.SH SYNOPSIS
.B ocelli
.I COMMAND
.RI [ OPTION ...]
.SH COMMANDS
Defaults are in square brackets.
Commands that call the service also take the options listed first, and those with a result take \-\-json.
)",
                          version());
  for (const auto& command : commands_of(program)) page += manual_section(command, program);
  return page + R"(.SH EXIT STATUS
0 when done, 1 for a failure, and 2 for wrong usage.
.SH FILES
.TP
.I /etc/ocelli/ocelli.yaml
The configuration of ocelli.service.
.TP
.I /var/lib/ocelli
Its cameras, events and calibration.
.TP
.I /usr/share/doc/ocelli
The whole manual.
)";
}

std::string bash_completion(const CLI::App& program) {
  std::vector<std::string> paths;
  std::string values;
  std::string words;
  for (const auto& command : commands_of(program)) {
    if (command.app != &program) paths.push_back("'" + command.path + "'");
    std::vector<std::string> flags;
    std::vector<std::string> inner;
    for (const auto* option : command.app->get_options()) {
      for (const auto& flag : flags_of(*option)) {
        flags.push_back(flag);
        if (option->get_items_expected_max() == 0) continue;
        values += fmt::format("    '{} {}') wanted=({}) ;;\n", command.path, flag,
                              value_completion(value_of(*option)));
      }
    }
    for (const auto* app : command.app->get_subcommands({})) inner.push_back(app->get_name());
    words += fmt::format("    '{}') flags='{}' commands='{}' ;;\n", command.path, join(flags, " "),
                         join(inner, " "));
  }
  return fmt::format(R"sh(# shellcheck shell=bash
# Written by `ocelli completion`.
_ocelli() {{
  local path=ocelli word flags commands wanted=(-f) typed=${{COMP_WORDS[COMP_CWORD]}}
  for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
    case "$path $word" in
      {}) path+=" $word" ;;
    esac
  done
  case $path in
{}  esac
  if [[ $typed == -* ]]; then wanted=(-W "$flags"); elif [[ $commands ]]; then wanted=(-W "$commands"); fi
  case "$path ${{COMP_WORDS[COMP_CWORD - 1]}}" in
{}  esac
  if [[ ${{wanted[0]}} != -W ]]; then compopt -o filenames 2>/dev/null; fi
  mapfile -t COMPREPLY < <(compgen "${{wanted[@]}}" -- "$typed")
}}
complete -F _ocelli ocelli
)sh",
                     join(paths, " | "), words, values);
}

}  // namespace

void add_reference(const Command& program) {
  const auto add = [&](const char* name, const char* help, const std::function<std::string()>& text) {
    program.add_command(name, help).on_run([text] { print(text()); });
  };
  add("crd", "Print the definitions of a fleet's resources, for 'kubectl apply -f -'",
      fleet::camera_definition);
  add("manual", "Print the manual page, for 'man -l -'", [program] { return manual_page(program.parser()); });
  add("completion", "Print the completion for bash", [program] { return bash_completion(program.parser()); });
}

}  // namespace ocelli::cli
