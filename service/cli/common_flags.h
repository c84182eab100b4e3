#pragma once

#include <optional>
#include <string>

#include "pipeline/capture/source.h"
#include "service/cli/command.h"

namespace ocelli::cli {

void add_profile(const Command& command, std::string& value, const std::string& help);
void add_decoder(const Command& command, std::string& value);
void add_settings(const Command& command, std::string& value,
                  const std::string& help = "A file of analysis settings");
// --device, as a list.
void add_device_list(const Command& command, std::string& value, const std::string& help);

// How to reach a camera. An empty string was not given.
struct SourceFlags {
  std::string uri;
  std::optional<std::string> user;
  std::string password_file;
  std::string ca;  // a file
  std::string fingerprint;
  std::string transport;
};

// All but the URI.
void add_source_flags(const Command& command, SourceFlags& flags);
// For a command that connects to the camera itself. Reads the files that the flags name.
Source source_of(const SourceFlags& flags);

}  // namespace ocelli::cli
