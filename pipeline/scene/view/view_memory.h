#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>

#include "pipeline/scene/view/heat_map.h"
#include "pipeline/scene/view/proper_view.h"

namespace ocelli {

// What is known of one camera's view, and outlasts its connections, its device and the service: the proper
// view, open tampering and the heat map. Any thread may call it.
class ViewMemory {
 public:
  Activity activity(const AnalysisSettings& settings) const;

  // What the camera shows next becomes its proper view.
  void accept_view();
  // Waits until a frame has been analysed since then, for at most `patience`.
  void await_acceptance(Seconds patience) const;

  // Without the cells of privacy areas, those of `settings` included.
  view::ProperView proper_view(const AnalysisSettings& settings) const;
  // In place of its own. The heat map stays.
  void adopt(const view::ProperView& view);
  // For a camera that was elsewhere, where its tampering may have ended.
  void forget_tampering();

  // Without the cells of privacy areas. Empty while no frame has been seen.
  std::string save() const;
  // False, with nothing changed, unless save() of this or an earlier version of the program made these bytes.
  bool load(std::string_view bytes);
  // Counts the changes that should be saved at once: of the proper view, of tampering and of privacy areas.
  int revision() const;

 private:
  friend class ViewDetector;

  struct Kept {
    view::Reference reference;
    view::HeatMap heat;
  };

  mutable std::mutex mutex_;  // taken last
  mutable std::condition_variable accepted_;
  Kept kept_;
  std::optional<view::OpenTampering> tampering_;
  view::CellSet private_cells_;
  bool accepting_ = false;
  int revision_ = 0;
};

}  // namespace ocelli
