#include "service/api/patient_read.h"

#include <list>

#include "tests/service/failure.h"
#include "tests/service/parse_message.h"

namespace ocelli::testing {
namespace {

TEST(PatientRead, ThoseWhoWaitForClipsLeaveRoomForPictures) {
  const v1::Event event =
      Text{"evidence_status { kind: PICTURE state: PENDING } evidence_status { kind: CLIP state: PENDING }"};
  const v1::ReadEvidenceRequest clip = Text{"kind: CLIP wait_seconds: 600"};
  const v1::ReadEvidenceRequest picture = Text{"wait_seconds: 1"};
  std::list<PatientRead> reads;
  while (std::ssize(reads) < PatientRead::most_for_unfinished_clips) reads.emplace_back(clip, event);
  EXPECT_THAT([&] { reads.emplace_back(clip, event); },
              fails_with(ErrorCode::resource_exhausted, "for clips"));
  reads.emplace_back(clip, v1::Event());
  while (std::ssize(reads) < PatientRead::most) reads.emplace_back(picture, event);
  EXPECT_THAT([&] { reads.emplace_back(picture, event); },
              fails_with(ErrorCode::resource_exhausted, "limit"));
  reads.pop_front();
  reads.emplace_back(clip, event);
}

TEST(PatientRead, RefusesAWaitOutOfRange) {
  for (const std::string wait : {"-1", "601", "nan"}) {
    const v1::ReadEvidenceRequest request = Text{"wait_seconds: " + wait};
    EXPECT_THAT([&] { const PatientRead read(request, {}); },
                fails_with(ErrorCode::invalid_argument, "from 0 to 600"));
  }
}

}  // namespace
}  // namespace ocelli::testing
