// The program, on a machine that seems to have several devices: each that is opened is a CPU device with an
// id of its own, from `cpu` and `cpu-2` on.

#include "service/cli/command_line.h"
#include "tests/service/numbered_cpu.h"

int main(int argc, char** argv) {
  int opened = 0;
  return ocelli::run_command_line(argc, argv, [&](const ocelli::DeviceChoice& choice) {
    return ocelli::testing::numbered_cpu(++opened, choice.options);
  });
}
