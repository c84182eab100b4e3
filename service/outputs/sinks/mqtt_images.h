#pragma once

#include <deque>
#include <map>
#include <optional>

#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// Which pictures are to be published, and which of those that a broker retains may stay there: only one that
// the service would still serve as it is. For one thread.
class MqttImages {
 public:
  static constexpr std::size_t most_waiting = 256;  // past which the oldest is left out

  struct Image {
    std::string camera;
    EvidenceKey key;
    std::string jpeg;
  };

  enum class Retained {
    none,
    good,
    suspect,  // the camera has privacy areas that are new here, and another worker may have left a picture
  };

  explicit MqttImages(ReceiverContext context) : context_(std::move(context)) {}

  // Of a notice that has been published.
  void expect(const Notice& notice);
  // One that has been stored by now. Its camera counts as having none until published() is called.
  std::optional<Image> take();
  void published(const Image& image);

  Retained review(const v1::Camera& camera);
  // Forgets what is retained of other cameras.
  void keep_only(const std::function<bool(const std::string& camera)>& wanted);

 private:
  struct Waiting {
    std::string camera;
    EvidenceKey key;
    Instant since;
  };
  struct Shown {
    std::string privacy;
    EvidenceKey newest;
    bool retained = false;
  };

  bool stored(EvidenceKey key) const;

  const ReceiverContext context_;
  std::deque<Waiting> waiting_;
  std::map<std::string, Shown> shown_;  // by camera
};

}  // namespace ocelli
