#pragma once

#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "service/cli/command.h"

namespace ocelli::cli {

// Takes the words of --evidence. Throws UsageError.
void set_evidence_kinds(const std::vector<std::string>& kinds, v1::Camera::Evidence& evidence);

// What `capacity` and `capacity plan` are told of the cameras' main streams and evidence.
struct EvidenceQuestion {
  std::string main_profile;
  std::vector<std::string> kinds;

  template <typename Message>
  void fill(Message& message) const {
    message.set_main_profile(main_profile);
    if (kinds.empty()) return;
    v1::Camera::Evidence& evidence = *message.mutable_evidence();
    evidence.set_picture(false);  // or `none` would leave the default
    set_evidence_kinds(kinds, evidence);
  }
};

void add_evidence_question(const Command& command, EvidenceQuestion& question);

}  // namespace ocelli::cli
