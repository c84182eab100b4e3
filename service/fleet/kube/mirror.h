#pragma once

#include <functional>
#include <string>
#include <thread>

#include "service/fleet/kube/client.h"

namespace ocelli::kube {

// These are called on the mirror's thread, one at a time.
struct MirrorListener {
  std::function<void(const std::string& name, const Json& object)> put;  // new, or of a new version
  std::function<void(const std::string& name)> erase;                    // also one that went while unwatched
  // Empty once a whole list has been handed over and the watch stands, at first and after every break.
  // Otherwise why the copy may be stale.
  std::function<void(const std::string& problem)> state;
};

// Follows the objects of one kind for as long as it lives: a paged list, then a watch with bookmarks, a new
// list after 410 Gone, and jittered retries. While the server cannot be reached it erases nothing.
class Mirror {
 public:
  Mirror(Client& client, Kind kind, Selector selector, MirrorListener listener);

 private:
  std::jthread thread_;
};

}  // namespace ocelli::kube
