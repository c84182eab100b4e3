// What a Kubernetes API server sends.
#include <nlohmann/json.hpp>

#include "service/fleet/kube/replies.h"
#include "tests/fuzz/target.h"

namespace ocelli::fuzz {
namespace {

std::string events_in(std::string_view stream, std::size_t cut) {
  std::string events;
  kube::WatchReader reader([&](kube::Client::Change, const kube::Json& object) {
    require(!kube::version_of(object).empty());
    events += kube::name_of(object) + kube::version_of(object);
  });
  reader.feed(stream.substr(0, cut));
  reader.feed(stream.substr(cut));
  return events;
}

const Target watch("watch", [](const std::string& input) {
  require(kube::failure_of(409, input).code() != ErrorCode::internal);
  require(events_in(input, 0) == events_in(input, input.size() / 2));
});

}  // namespace
}  // namespace ocelli::fuzz
