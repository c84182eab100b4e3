#pragma once

#include <string>

#include "ocelli/v1/report.pb.h"
#include "service/model/address.h"
#include "service/model/device_choice.h"

namespace ocelli {

// An empty string was not given. The others win over the file.
struct DoctorOptions {
  std::string config;
  std::string device;
  std::string model;
  std::string state;
};

// Makes every check of whether this machine can run the service. A problem is a result, not an exception.
v1::DoctorReport examine_machine(const DoctorOptions& given, const DeviceOpener& open_device);

// Asks a running service's /healthz or /readyz. Throws `unavailable` unless it says that all is well.
void require_health(const Address& http, const std::string& path);

}  // namespace ocelli
