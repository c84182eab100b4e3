#pragma once

#include <functional>
#include <memory>
#include <string>

#include "service/fleet/worker/worker_options.h"

namespace ocelli {
class Node;
namespace v1 {
class System;
}
}  // namespace ocelli

namespace ocelli::fleet {

// A node's part in a fleet: it holds a Lease, runs the Cameras assigned to it, and reports on them. The node
// must outlive it. Any thread may call it.
class Worker {
 public:
  // `listening` is the address of its gRPC API. `joined` is called once, on another thread, when its Lease
  // has first been published.
  Worker(const WorkerOptions& options, const std::string& listening, Node& node,
         std::function<void()> joined);
  ~Worker();

  // Asks for its cameras to be moved, and analyses each until it has been, or the time is up. Then waits for
  // controllers to read the last events, and within the same time for brokers and webhooks to take those that
  // `describe` counts as undelivered. Returns at once when `interrupted` says so.
  void drain(const std::function<bool()>& interrupted, const std::function<void(v1::System&)>& describe = {});
  // Begins to mark its Lease stopped. Only the destructor waits for that, and this does not call the node.
  void leave();

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace ocelli::fleet
