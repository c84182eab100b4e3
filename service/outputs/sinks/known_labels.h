#pragma once

#include <filesystem>
#include <map>
#include <mutex>

#include "ocelli/v1/camera.pb.h"
#include "pipeline/base/periodic_task.h"
#include "service/outputs/sinks/sink_options.h"

namespace ocelli {

// The labels that each camera has, or had when it was last here. Its events may be sent after it was removed
// or moved to another worker, and even after a restart, so they are kept in a file. Any thread may call it.
class KnownLabels {
 public:
  static constexpr std::size_t most_departed = 10'000;

  KnownLabels(const CameraReader& cameras, std::filesystem::path file);

  // False for a camera that it has never seen.
  bool has(const std::string& camera, const WantedLabels& wanted);

 private:
  void note(const v1::Camera& camera);
  void refresh();
  void save();

  const CameraReader& cameras_;
  const std::filesystem::path file_;
  std::mutex mutex_;                         // for the next two; taken last
  std::map<std::string, v1::Camera> known_;  // by name, with only that and the labels
  bool changed_ = false;                     // since the file was written
  std::optional<PeriodicTask> refreshing_;
};

}  // namespace ocelli
