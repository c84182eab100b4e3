#pragma once

#include <string>
#include <utility>
#include <vector>

#include "bench/harness/session.h"

namespace ocelli::bench {

// What is measured in one process.
struct Subject {
  std::string name;
  bool peer = false;  // not Ocelli's code: its failure is reported, and the run still succeeds
  std::vector<std::pair<std::string, std::string>> rows;  // part and row
  void (*measure)(Session&) = nullptr;
};

// The same list in every build. A subject that was not built in throws `unavailable`.
std::vector<Subject> subjects();

// Throws for a clip that cannot be used.
void describe_machine(Session& session);

void measure_cpu(Session& session);
void measure_opencv_cpu(Session& session);
void measure_opencv_opencl(Session& session);
void measure_cuda(Session& session);
void measure_npp(Session& session);
void measure_cublas(Session& session);
void measure_nvdec(Session& session);
void measure_nvcodec(Session& session);
void measure_libav(Session& session);

}  // namespace ocelli::bench
