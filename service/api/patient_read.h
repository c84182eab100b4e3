#pragma once

#include "ocelli/v1/event.pb.h"

namespace ocelli {

// Whether that file of an event whose evidence has been described is still being made.
bool is_pending(const v1::Event& event, v1::Evidence::Kind kind);

// The place of a ReadEvidence that may wait, for as long as it lasts. Such calls have a limit apart from
// other downloads, so they starve none. A clip may keep one for minutes, so those leave room for the rest.
// The limits are of the process, like the threads that they protect.
class PatientRead {
 public:
  static constexpr double longest_wait_seconds = 600;
  static constexpr int most = 192;
  static constexpr int most_for_unfinished_clips = 96;

  // `event` is the request's, described. Throws InvalidSetting and `resource_exhausted`.
  PatientRead(const v1::ReadEvidenceRequest& request, const v1::Event& event);
  ~PatientRead();
  PatientRead(const PatientRead&) = delete;
  PatientRead& operator=(const PatientRead&) = delete;

 private:
  bool unfinished_clip_;
};

}  // namespace ocelli
