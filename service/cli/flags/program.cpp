#include "service/cli/flags/program.h"

#include "pipeline/media/profile.h"
#include "service/model/device_list.h"
#include "service/model/text.h"

namespace ocelli::cli {

CLI::Validator parsed_by(const std::function<void(const std::string&)>& parse) {
  return {[parse](const std::string& text) -> std::string {
            try {
              parse(text);
              return {};
            } catch (const Error& error) {
              return error.what();
            }
          },
          ""};
}

CLI::Option* add_text(CLI::App& app, const std::string& name, std::string& value, const std::string& type,
                      const std::string& help) {
  // An unset shell variable must not pass for a flag that was left out.
  const auto filled = [](const std::string& text) {
    return std::string(text.empty() ? "must not be empty" : "");
  };
  return app.add_option(name, value, help)->type_name(type)->default_str(value)->check(filled);
}

CLI::Option* add_address(CLI::App& app, const std::string& name, std::string& value,
                         const std::string& help) {
  return add_text(app, name, value, "HOST:PORT", help)->check(parsed_by([](const std::string& text) {
    Address::parse(text, "the address");
  }));
}

void add_choice(CLI::App& app, const std::string& name, std::string& value,
                const std::vector<std::string>& choices, const std::string& help) {
  add_text(app, name, value, join(choices, "|"), help)->transform([choices](const std::string& text) {
    if (std::count(choices.begin(), choices.end(), lower_case(text)) > 0) return lower_case(text);
    throw CLI::ValidationError("must be one of " + join(choices, ", ") + ", not " + quote(text));
  });
}

void add_profile(CLI::App& app, std::string& value, const std::string& help) {
  add_text(app, "--profile", value, "1920x1080@25:h264", help)->check(parsed_by(parse_profile));
}

void add_device(CLI::App& app, std::string& value) {
  add_choice(app, "--device", value, {"auto", "cpu", "cuda"},
             "What analyses; auto takes the GPU if there is one");
}

void add_devices_flag(CLI::App& app, std::string& value, const std::string& help) {
  add_text(app, "--device", value, "auto|cpu|cuda|cuda:0,cuda:1", help)
      ->check(parsed_by([](const std::string& text) { parse_devices({&text, 1}, 0, {}); }));
}

void add_decoder(CLI::App& app, std::string& value) {
  add_choice(app, "--decoder", value, {"auto", "hardware", "software"}, "auto takes hardware where it can");
}

void add_settings(CLI::App& app, std::string& value) {
  add_text(app, "--settings", value, "FILE.yaml", "Analysis settings");
}

void add_connection(CLI::App& app, CameraFlags& camera) {
  app.add_option("--user", camera.user, "For the camera's login")->type_name("NAME");
  add_text(app, "--password-file", camera.password_file, "FILE", "Holds the password, as one line");
  add_choice(app, "--transport", camera.transport, {"tcp", "udp"}, "Of RTSP [tcp]");
  add_text(app, "--ca", camera.ca, "FILE.pem", "Trust only these authorities with the camera's certificate");
  add_text(app, "--fingerprint", camera.fingerprint, "SHA256", "Trust only this certificate")
      ->excludes("--ca");
}

void Program::add_json(CLI::App& command) {
  command.add_flag("--json", client.json, "Print JSON");
}

void Program::add_client_flags(CLI::App& command) {
  add_json(command);
  add_address(command, "--server", client.server, "The service's gRPC address");
  add_access_flags(command);
}

void Program::add_access_flags(CLI::App& command) {
  auto& security = client.security;
  for (auto* option :
       {add_text(command, "--token-file", security.token_file, "FILE",
                 "Holds your token; or set OCELLI_TOKEN"),
        command.add_flag_function(
            "--tls,!--no-tls", [&security](std::int64_t votes) { security.tls = votes > 0; },
            "TLS [with a file for it, or a token beyond loopback]"),
        add_text(command, "--tls-ca", security.authority_file, "FILE",
                 "Who issued the service's certificate"),
        add_text(command, "--tls-cert", security.certificate_file, "FILE", "Your client certificate"),
        add_text(command, "--tls-key", security.key_file, "FILE", "Its key")}) {
    option->group("Access");
  }
}

CLI::App& Program::add_client(CLI::App& parent, const char* name, const char* help,
                              std::function<void()> run) {
  auto& command = *parent.add_subcommand(name, help)->callback(std::move(run));
  add_client_flags(command);
  return command;
}

}  // namespace ocelli::cli
