// What files hold.
#include "pipeline/capture/container.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

const Target container("container", [](const std::string& input) { inspect_container(file_of(input)); });

}  // namespace
}  // namespace ocelli::fuzz
