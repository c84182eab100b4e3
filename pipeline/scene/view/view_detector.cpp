#include "pipeline/scene/view/view_detector.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace ocelli {
namespace {

using namespace std::chrono_literals;

// A sample stands for the time since the one before, unless the camera was away.
constexpr MediaTime shortest_step = 1ms;
constexpr MediaTime longest_step = 2s;
// Tampering takes seconds, so every other sample will do.
constexpr MediaTime between_comparisons = 350ms;
// As far as a change of light is looked for.
constexpr MediaTime uncovering = 2s;

std::uint32_t optics_of(const FrameReport& frame) {
  const Size size = frame.shape.analysis();
  const FilterSettings& filter = frame.settings->filter;
  std::uint32_t hash = 0;
  const auto mix = [&](double value) {
    hash = hash * 31 + static_cast<std::uint32_t>(std::hash<double>{}(value));
  };
  for (const int value : {size.width, size.height, static_cast<int>(filter.kind), filter.size}) mix(value);
  mix(filter.sigma);
  for (const auto& row : filter.rows) std::ranges::for_each(row, mix);
  return hash;
}

bool within(Box inner, Box outer) {
  return inner.x >= outer.x && inner.y >= outer.y && inner.x + inner.width <= outer.x + outer.width &&
         inner.y + inner.height <= outer.y + outer.height;
}

Event& add(EventType type, const Event& now, std::vector<Event>& events) {
  Event& event = events.emplace_back(now);
  event.type = type;
  return event;
}

}  // namespace

void ViewDetector::remember_in(std::shared_ptr<ViewMemory> memory) {
  if (!memory || memory == memory_) return;
  memory_ = std::move(memory);
  replaced_ = true;
  settings_ = nullptr;
}

void ViewDetector::observe(FrameReport& frame, SampleKind kind, bool first_of_model, const Event& now,
                           std::vector<Event>& events) {
  if (first_of_model) {
    light_.restart();
    classifier_.restart();
  }
  if (frame.result.block_stats) read_block_stats(frame, kind, now, events);
  const Size size = frame.shape.analysis();
  std::erase_if(frame.result.blobs, [&](const Blob& blob) {
    const Box cells = view::cells_of(blob.box, size);
    if (!knows_clocks_) return view::lies_in_text(cells, classifier_.detail());
    return std::ranges::any_of(clocks_, [&](Box clock) { return within(cells, clock); });
  });
  light_.sift(frame.result, size, frame.result.block_stats != nullptr);
  if (frame.result.block_stats && light_.take_stale_background()) ++background_;
  classify_blobs(frame);
}

void ViewDetector::classify_blobs(const FrameReport& frame) {
  const FrameResult& result = frame.result;
  // Without any block statistics, nothing would ever be told from clutter.
  const bool judged = frame.settings->motion.ignore_weather_and_light && settings_;
  appearances_.assign(result.blobs.size(), judged ? Appearance::unknown : Appearance::opaque);
  if (!judged || !result.block_stats) return;
  std::ranges::transform(result.blobs, appearances_.begin(), [&](const Blob& blob) {
    return classifier_.classify(blob, *result.block_stats, frame.shape.analysis());
  });
}

void ViewDetector::interrupt() {
  pan_ = {};
  freeze_ = {};
  frozen_ = false;
}

void ViewDetector::end_tampering(const Event& now, const std::string& reason, std::vector<Event>& events) {
  if (const auto kind = tamper_.tampering())
    report_tampering(EventType::tamper_ended, *kind, now, events).reason = reason;
  tamper_ = {};
}

void ViewDetector::read_block_stats(const FrameReport& frame, SampleKind kind, const Event& now,
                                    std::vector<Event>& events) {
  const BlockStats& block_stats = *frame.result.block_stats;
  const view::CoarsePicture coarse = view::coarse_picture_of(block_stats);
  const MediaTime elapsed =
      std::clamp(frame.offset - std::exchange(sampled_, frame.offset), shortest_step, longest_step);
  {
    const std::lock_guard lock(memory_->mutex_);
    if (std::exchange(settings_, frame.settings) != frame.settings) take_settings();
    take_new_view(now, events);
    uncompared_ += elapsed;
    if (uncompared_ >= between_comparisons) compare(coarse, optics_of(frame), now, events);
    if (heat_.observe(block_stats, elapsed, memory_->kept_.heat)) find_clocks();
  }
  if (tamper_.obscured()) obscured_until_ = frame.offset + uncovering;
  const auto pan = pan_.observe(coarse, frame.offset);
  if (pan.began) add(EventType::scene_changed, now, events).reason = "the view moved";
  if (pan.settled) ++background_;
  if (pan_.state() == view::PanDetector::State::moving) {
    light_.restart();
  } else if (const auto change = light_.observe(coarse, frame.offset, frame.offset < obscured_until_)) {
    add(EventType::scene_changed, now, events).reason = *change;
  }
  classifier_.learn(block_stats, coarse, elapsed);
  report_freeze(freeze_.observe(block_stats, kind, frame.offset, settings_->tamper.frozen), now, events);
}

void ViewDetector::take_settings() {
  const view::CellSet hidden = view::cells_of(settings_->privacy);
  if (std::exchange(memory_->private_cells_, hidden) != hidden) ++memory_->revision_;
  find_clocks();
}

void ViewDetector::take_new_view(const Event& now, std::vector<Event>& events) {
  if (std::exchange(replaced_, false)) end_tampering(now, "the camera was given another source", events);
  if (!std::exchange(memory_->accepting_, false)) return;
  // The heat map belongs to the places in the old view.
  if (tamper_.tampering() == TamperKind::moved) memory_->kept_.heat = {};
  end_tampering(now, "the view was accepted", events);
  memory_->accepted_.notify_all();
}

void ViewDetector::compare(const view::CoarsePicture& coarse, std::uint32_t optics, const Event& now,
                           std::vector<Event>& events) {
  view::Reference& reference = memory_->kept_.reference;
  const bool had_none = !reference.established();
  const auto before = tamper_.tampering();
  auto& remembered = memory_->tampering_;
  if (!before && remembered) tamper_.resume(*remembered);
  tamper_.observe(coarse, std::exchange(uncompared_, {}), optics, settings_->tamper, reference);
  const bool was_open = std::exchange(remembered, tamper_.open_tampering()).has_value();
  if (was_open != remembered.has_value()) ++memory_->revision_;
  if (had_none && reference.established()) ++memory_->revision_;
  const auto after = tamper_.tampering();
  if (after == before) return;
  if (after) {
    report_tampering(EventType::tamper_started, *after, now, events);
  } else if (before) {
    report_tampering(EventType::tamper_ended, *before, now, events).reason =
        settings_->tamper.enabled ? "the view returned" : "tamper detection was turned off";
  }
  ++background_;
}

void ViewDetector::find_clocks() {
  clocks_.clear();
  knows_clocks_ = view::knows_restless_areas(memory_->kept_.heat);
  for (const auto& area :
       view::restless_areas(memory_->kept_.heat, memory_->kept_.reference.coarse.detail, {})) {
    if (area.clock) clocks_.push_back(area.cells);
  }
}

Event& ViewDetector::report_tampering(EventType type, TamperKind kind, const Event& now,
                                      std::vector<Event>& events) const {
  Event& event = add(type, now, events);
  event.tampering = kind;
  event.duration = tamper_.duration();
  return event;
}

void ViewDetector::report_freeze(bool frozen, const Event& now, std::vector<Event>& events) {
  if (std::exchange(frozen_, frozen) == frozen) return;
  Event& event = add(EventType::camera_state_changed, now, events);
  event.state = frozen ? CameraState::frozen : CameraState::streaming;
  event.previous_state = frozen ? CameraState::streaming : CameraState::frozen;
  if (!frozen) return;
  event.reason = "it sends the same picture again and again";
  ++background_;  // so that whoever was caught in it is no longer motion
}

}  // namespace ocelli
