#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/base/periodic_task.h"
#include "service/outputs/sinks/mqtt_connection.h"

namespace ocelli {

// The topics of commands, as filters.
std::vector<std::string> command_filters(const std::string& prefix);
std::string command_topic(const std::string& prefix, const std::string& camera);

// The one camera or the one label that a message names, and what is asked. Throws invalid_argument.
v1::ArmCamerasRequest read_command(const std::string& prefix, const MqttMessage& message, UtcTime now);

// Carries out commands in order, for the cameras that the receiver takes, and writes each to the audit log.
// That waits for the disk or for Kubernetes, so it has a thread of its own. Any thread may call it.
class MqttCommands {
 public:
  // `options` must outlive it.
  MqttCommands(const MqttOptions& options, ReceiverContext context);

  void take(const std::vector<MqttMessage>& messages);
  // Whether one may be about to show in a camera's state.
  bool recently_obeyed() const;

 private:
  void obey_waiting(const std::stop_token& stop);
  void obey(const MqttMessage& message);
  std::vector<std::string> cameras_of(const v1::ArmCamerasRequest& command) const;
  void record(const MqttMessage& message, std::string_view outcome, const std::string& details) const;

  const MqttOptions& options_;
  const ReceiverContext context_;
  std::atomic<Instant> obeyed_{};
  std::mutex mutex_;  // for the next; taken last
  std::deque<MqttMessage> waiting_;
  PeriodicTask obeying_;
};

}  // namespace ocelli
