#pragma once

#include <string>
#include <vector>

#include "ocelli/v1/camera.pb.h"
#include "service/outputs/sinks/mqtt_connection.h"
#include "service/outputs/sinks/receiver.h"

// What is published where. docs/reference/delivery.md lists it.
namespace ocelli {

MqttMessage status_message(const MqttOptions& options, bool online);
MqttMessage notice_message(const MqttOptions& options, const Notice& notice);
// An empty picture clears the topic.
MqttMessage image_message(const MqttOptions& options, const std::string& camera, std::string jpeg = {});
MqttMessage state_message(const MqttOptions& options, const v1::Camera& camera);
// The camera's entities in Home Assistant, if that is asked for.
std::vector<MqttMessage> discovery_messages(const MqttOptions& options, const v1::Camera& camera);
// They change only when this does.
std::string discovery_version(const v1::Camera& camera);

}  // namespace ocelli
