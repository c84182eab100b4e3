#pragma once

#include <cstdint>

#include "vision/geometry.h"
#include "vision/settings.h"
#include "vision/time.h"

namespace ocelli {

// What a model's memory depends on. Any other setting may change between two frames.
struct ModelShape {
  Size source;
  int factor = 1;  // of shrinking
  BackgroundModel background = BackgroundModel::adaptive;

  static ModelShape of(Size source, const AnalysisSettings& settings) {
    return {source, shrink_factor(source, settings.max_side), settings.background.model};
  }
  Size analysis() const { return {source.width / factor, source.height / factor}; }
  Box to_source(Box box) const {
    return {box.x * factor, box.y * factor, box.width * factor, box.height * factor};
  }
  bool operator==(const ModelShape&) const = default;
};

struct ModelAge {
  std::int64_t frames = 0;  // the current one included
  MediaTime since_first{};
  MediaTime since_previous{};
};

// What a device has learned about one camera. Each device derives its own, and takes no other's.
class Model {
 public:
  explicit Model(const ModelShape& shape) : shape_(shape) {}
  virtual ~Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;

  const ModelShape& shape() const { return shape_; }

  // The device calls this once for each frame. Time never runs backwards.
  const ModelAge& advance(MediaTime time) {
    age_.since_previous = age_.frames++ == 0 ? MediaTime{} : time - previous_;
    age_.since_first += age_.since_previous;
    previous_ = time;
    return age_;
  }

 private:
  ModelShape shape_;
  ModelAge age_;
  MediaTime previous_{};
};

}  // namespace ocelli
