#pragma once

#include <future>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "pipeline/base/worker_pool.h"
#include "pipeline/engine/camera_load.h"
#include "pipeline/engine/engine.h"
#include "pipeline/engine/frame_selector.h"
#include "pipeline/engine/frame_ticket.h"
#include "pipeline/engine/ration.h"
#include "pipeline/engine/real_time.h"
#include "pipeline/media/access_unit_history.h"
#include "pipeline/scene/scene.h"
#include "pipeline/scene/timetable.h"

namespace ocelli {

// Everything known about one live camera, from when it is added until it is removed: its settings, state,
// counts and scene. Any thread may call it, but for report(). Its events go out through the reporting
// thread, in order.
class Camera : public std::enable_shared_from_this<Camera> {
 public:
  // Its part in the engine's status.
  struct Standing {
    CameraState state = CameraState::connecting;
    std::optional<Resource> shed_for;
    WindowSummary window;  // while it is streaming
  };

  Camera(const CameraSpec& spec, const EngineOptions& options, WorkerPool& reporter,
         EngineListener& listener);

  const std::string& id() const { return id_; }
  // Takes the analysis settings, the schedule, the length of the history and the memory of the view.
  void configure(const CameraSpec& spec);
  // Every change of state ends the connection before it: its frames still on their way make no events.
  void set_state(CameraState state, const std::string& reason);
  void set_route(DecodeRoute route, const std::string& reason, bool shared);
  void set_grant(const Grant& grant);
  // Ends open events with this reason. Nothing more is reported.
  void close(const std::string& reason);

  // Returns the connection that the unit belongs to.
  std::uint64_t received(const AccessUnit& unit);
  // A unit that will not be decoded. It is a drop as far as the settings would have asked for its picture.
  void lost_unit(DropReason reason);
  // The same for a unit that is shed.
  void shed_unit();
  void skipped();
  void dropped(DropReason reason);
  // Takes a decoded picture onto the camera's timeline. Empty, and counted as skipped or shed, if it is not
  // to be analysed.
  std::optional<FrameTicket> admit(MediaTime stream_time, Instant arrival, std::uint64_t connection,
                                   bool stale);
  // On a reporting thread.
  void report(AnalysedFrame frame);

  std::future<FrameReport> snapshot(PictureRequest pictures);
  std::vector<AccessUnit> history() const;
  CameraStatus status() const;
  StreamStatus stream_of(const AccessUnit& keyframe) const;
  Standing standing() const;
  // What it knows of its load since the last call. Empty unless it streams and has a decoder.
  std::optional<CameraLoad> take_load();

 private:
  struct Snapshot {
    PictureRequest pictures;
    std::promise<FrameReport> promise;
  };

  // These expect the mutex to be held.
  void end_connection(const std::string& reason);
  void count_drop(DropReason reason);
  void count_shed();
  std::optional<FrameTicket> issue_ticket(MediaTime stream_time);
  double wanted_fps() const;
  bool unit_was_wanted();
  StreamStatus describe(const AccessUnit& keyframe) const;
  ShedStatus shed_status() const;
  void serve_snapshots(const FrameReport& report, const PictureRequest& has);

  // On a reporting thread, without the mutex.
  void interrupt_scene(const std::string& reason, bool for_good);
  void announce(const std::vector<Event>& events);

  const std::string id_;
  const Seconds latency_budget_;
  WorkerPool& reporter_;
  EngineListener& listener_;

  mutable std::mutex mutex_;  // after a feed's and the scheduler's; the listener is called without it
  std::shared_ptr<const AnalysisSettings> settings_;
  Timetable timetable_;
  Scene scene_;  // one reporting thread at a time makes its events, so they stay in order
  AccessUnitHistory history_;
  CameraStatus status_;
  RealTimeWindow window_;
  std::optional<Event> freezing_;  // while it is frozen; `status_` goes on saying that it streams
  SurveyClock surveys_;
  FrameSelector selector_;
  FrameTicket latest_;  // of the latest picture, wanted or not
  std::uint64_t connection_ = 0;
  double owed_units_ = 0;
  Grant grant_;
  double
      credit_;  // towards the next frame at a reduced rate; cameras start apart, so as not to come in waves
  bool shed_since_ticket_ = false;
  std::optional<MediaTime> keyframe_time_;
  Seconds keyframe_interval_{};
  StageLoad load_;
  std::vector<Snapshot> snapshots_;
  bool closed_ = false;
};

}  // namespace ocelli
