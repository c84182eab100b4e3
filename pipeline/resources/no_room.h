#pragma once

#include <string>

#include "pipeline/resources/resource_pool.h"
#include "vision/error.h"

namespace ocelli {

// The refusal of a camera that does not fit.
class NoRoom : public Error {
 public:
  NoRoom(const std::string& camera, std::string device, const Shortfall& shortfall);

  const std::string& device() const { return device_; }
  const Shortfall& shortfall() const { return shortfall_; }

 private:
  std::string device_;
  Shortfall shortfall_;
};

// Such as "no room on cpu: it needs 0.52 cores of host_cpu, with 0.1 cores left".
std::string to_string(const Shortfall& shortfall, const std::string& device);

}  // namespace ocelli
