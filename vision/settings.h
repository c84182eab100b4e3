#pragma once

#include <bitset>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "vision/error.h"
#include "vision/geometry.h"
#include "vision/object_class.h"
#include "vision/time.h"

// The plain form of analysis.proto, whose comments explain each setting. Enums list its values in their
// order. A test holds the defaults and limits here equal to its options.
namespace ocelli {

enum class FilterKind { none, gaussian, box, custom };

// A convolution of the luma after shrinking and before everything else, as cv::filter2D with its default
// border.
struct FilterSettings {
  static constexpr int max_side = 63;

  FilterKind kind = FilterKind::none;
  int size = 3;                          // side of a gaussian or box kernel; odd
  double sigma = 0;                      // of a gaussian; 0 derives it from the size, as OpenCV does
  std::vector<std::vector<float>> rows;  // of a custom kernel; its anchor is (width / 2, height / 2)

  bool operator==(const FilterSettings&) const = default;
};

enum class BackgroundModel { adaptive, mog2, robust };

struct AdaptiveSettings {
  int min_threshold = 15;  // gray levels; a pixel's own threshold rises above this with its noise
  Seconds learning{8};     // time constant where the pixel is background
  Seconds absorption{40};  // time constant where it is foreground: how slowly a stopped object fades

  bool operator==(const AdaptiveSettings&) const = default;
};

// As cv::BackgroundSubtractorMOG2, with five modes.
struct Mog2Settings {
  int history = 500;  // frames
  double var_threshold = 16;
  double var_threshold_gen = 9;
  double background_ratio = 0.9;
  double var_init = 15;
  double var_min = 4;
  double var_max = 75;
  double complexity_reduction = 0.05;
  bool detect_shadows = false;  // a shadow counts as background
  double shadow_threshold = 0.5;

  bool operator==(const Mog2Settings&) const = default;
};

struct RobustSettings {
  double sensitivity = 0.5;    // from 0 to 1
  Seconds absorption{90};      // for about how long an object that has stopped stays foreground
  bool detect_shadows = true;  // a shadow counts as background

  bool operator==(const RobustSettings&) const = default;
};

struct BackgroundSettings {
  BackgroundModel model = BackgroundModel::robust;
  AdaptiveSettings adaptive;
  Mog2Settings mog2;
  RobustSettings robust;

  bool operator==(const BackgroundSettings&) const = default;
};

// As cv::Canny with a 3x3 aperture.
struct EdgeSettings {
  double low = 50;
  double high = 150;
  bool l2_gradient = false;

  bool operator==(const EdgeSettings&) const = default;
};

// An opening, then a closing, of the mask with squares of side 2 * radius + 1 and OpenCV's default borders.
struct MorphologySettings {
  static constexpr int max_radius = 7;

  int open_radius = 1;
  int close_radius = 2;

  bool operator==(const MorphologySettings&) const = default;
};

struct MotionSettings {
  double min_size = 0.0005;   // share of the picture's pixels that a blob needs
  Seconds min_duration{0.3};  // of motion, before an event starts
  Seconds gap{2};             // without motion, before it ends
  bool ignore_weather_and_light = true;

  bool operator==(const MotionSettings&) const = default;
};

using Polygon = std::vector<Point>;

struct ArmedPeriod {
  std::bitset<7> days;  // on which it starts, Monday first
  // From local midnight. An end that is not after the start lies in the next day.
  std::chrono::minutes start{};
  std::chrono::minutes end{};

  bool operator==(const ArmedPeriod&) const = default;
};

struct WeeklySchedule {
  std::string time_zone;             // an IANA name; empty is UTC
  std::vector<ArmedPeriod> periods;  // empty arms always

  bool operator==(const WeeklySchedule&) const = default;
};

enum class ZoneReport { visits, occupancy, both };

// A track is in a zone while the middle of its box's lower side is.
struct ZoneSettings {
  std::string id;
  Polygon polygon;
  double min_size = 0;                // share of the picture that a track's box needs
  Seconds min_duration{0.3};          // inside, before it has entered
  Seconds gap{1};                     // outside, before it has left
  std::vector<ObjectClass> classes;   // empty takes every track
  std::optional<double> sensitivity;  // of the robust model, inside it
  ZoneReport report = ZoneReport::visits;
  Seconds clear{10};  // empty, before it has become clear
  Seconds cooldown{0};
  std::optional<WeeklySchedule> schedule;  // in place of the camera's

  bool operator==(const ZoneSettings&) const = default;
};

// `forward` is from left to right, on the screen, of a line that runs down it from its start to its end.
enum class Direction { both, forward, backward };

struct LineSettings {
  std::string id;
  Point start;
  Point end;
  Direction direction = Direction::both;  // of the crossings that make events
  std::vector<ObjectClass> classes;       // empty takes every track
  Seconds cooldown{0};
  std::optional<WeeklySchedule> schedule;  // in place of the camera's

  bool operator==(const LineSettings&) const = default;
};

struct TrackingSettings {
  Seconds max_unseen{2};  // for how long a track outlives the last sight of its object

  bool operator==(const TrackingSettings&) const = default;
};

struct DetectionSettings {
  bool enabled = true;
  double fps = 5;               // frames looked at while something moves
  double min_confidence = 0.4;  // to start a track or give it a class

  bool operator==(const DetectionSettings&) const = default;
};

struct TamperSettings {
  bool enabled = true;
  Seconds min_duration{5};  // of a covered, defocused or moved view, before it is reported
  Seconds frozen{20};       // of one picture repeated; 0 turns that off

  bool operator==(const TamperSettings&) const = default;
};

struct AnalysisSettings {
  static constexpr int max_shapes = 32;  // of each kind: ignored areas, privacy areas, zones and lines

  int max_side = 960;  // shrink by a whole factor until the longer side fits; 0 keeps the full size
  double fps = 0;      // 0 analyses every frame
  FilterSettings filter;
  BackgroundSettings background;
  EdgeSettings edges;
  MorphologySettings morphology;
  MotionSettings motion;
  std::vector<Polygon> ignore;   // nothing in these counts as foreground
  std::vector<Polygon> privacy;  // ignored too, and blanked in pictures
  std::vector<ZoneSettings> zones;
  std::vector<LineSettings> lines;
  TrackingSettings tracking;
  TamperSettings tamper;
  DetectionSettings detection;

  bool operator==(const AnalysisSettings&) const = default;
};

// A setting out of range. `path` is its name in a settings file, such as "edges.low".
class InvalidSetting : public Error {
 public:
  InvalidSetting(std::string path, const std::string& problem)
      : Error(ErrorCode::invalid_argument, path + " " + problem), path_(std::move(path)) {}

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

// Throws InvalidSetting for what devices and rules rely on: the sizes that their buffers have room for, and
// settings that contradict each other. The range of each single setting is an option in analysis.proto, and
// is checked where a user's settings come in.
void validate(const AnalysisSettings& settings);

// The smallest whole factor at which the longer side fits, short of making the shorter side vanish.
int shrink_factor(Size source, int max_side);

// The fewest pixels that a blob needs at this analysis size; at least 1.
int min_blob_pixels(const MotionSettings& motion, Size analysis);

}  // namespace ocelli
