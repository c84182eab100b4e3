#pragma once

#include <cstdint>
#include <filesystem>

namespace ocelli {

struct EvidenceOptions {
  std::filesystem::path folder;  // made when the first file is kept
  std::uintmax_t quota_bytes = std::uintmax_t{10} << 30;
  // With less than this free on its disk, evidence stops growing, so that the database still can.
  std::uintmax_t reserve_bytes = std::uintmax_t{256} << 20;
  int decoders = 1;  // threads that decode pictures from main streams
  int encoders = 1;  // threads that blank video and encode it again
  int niceness = 5;  // of both, as in WorkerPool
};

}  // namespace ocelli
