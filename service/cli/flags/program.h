#pragma once

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "service/cli/commands.h"

namespace ocelli::cli {

// The parser, and what flags are parsed into. The command that was named runs at the end of parsing. One
// thread uses it.
class Program {
 public:
  explicit Program(const DeviceOpener& opener) : open_device(opener) {}

  // A command's flags, which live as long as the parser.
  template <typename Flags>
  Flags& keep() {
    const auto flags = std::make_shared<Flags>();
    kept_.push_back(flags);
    return *flags;
  }

  // A command that calls a running service.
  CLI::App& add_client(CLI::App& parent, const char* name, const char* help, std::function<void()> run);
  void add_client_flags(CLI::App& command);
  void add_access_flags(CLI::App& command);
  void add_json(CLI::App& command);

  const DeviceOpener& open_device;
  CLI::App app{"Ocelli watches cameras for motion, and says how many more a GPU can take.", "ocelli"};
  Client client;

 private:
  std::vector<std::shared_ptr<void>> kept_;
};

// Makes what `parse` throws an error of usage.
CLI::Validator parsed_by(const std::function<void(const std::string&)>& parse);

CLI::Option* add_text(CLI::App& app, const std::string& name, std::string& value, const std::string& type,
                      const std::string& help);
CLI::Option* add_address(CLI::App& app, const std::string& name, std::string& value, const std::string& help);
void add_choice(CLI::App& app, const std::string& name, std::string& value,
                const std::vector<std::string>& choices, const std::string& help);

// Flags that several commands have.
void add_profile(CLI::App& app, std::string& value, const std::string& help);
void add_device(CLI::App& app, std::string& value);
void add_devices_flag(CLI::App& app, std::string& value, const std::string& help);
void add_decoder(CLI::App& app, std::string& value);
void add_settings(CLI::App& app, std::string& value);
void add_connection(CLI::App& app, CameraFlags& camera);

}  // namespace ocelli::cli
