#pragma once

#include <string>

#include "pipeline/resources/resource.h"
#include "vision/error.h"

namespace ocelli {

// The resource that a camera would overdraw most. Amounts are in unit_of(resource).
struct Shortfall {
  int device = 0;
  Resource resource = Resource::host_cpu;
  double need = 0;
  double remaining = 0;  // with the headroom left free; never negative
};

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
