#include "pipeline/engine/snapshot_requests.h"

#include <algorithm>
#include <array>

#include "vision/error.h"

namespace ocelli {
namespace {

constexpr std::array picture_kinds{&PictureRequest::source, &PictureRequest::analysed, &PictureRequest::mask,
                                   &PictureRequest::edges, &PictureRequest::thumbnail};

bool covers(const PictureRequest& has, const PictureRequest& wanted) {
  return std::ranges::all_of(picture_kinds, [&](auto kind) { return has.*kind || !(wanted.*kind); });
}

}  // namespace

std::future<FrameReport> SnapshotRequests::add(PictureRequest pictures) {
  return waiting_.emplace_back(Request{.pictures = pictures}).promise.get_future();
}

PictureRequest SnapshotRequests::pictures() const {
  PictureRequest all;
  for (const Request& request : waiting_) {
    for (const auto kind : picture_kinds) all.*kind = all.*kind || request.pictures.*kind;
  }
  return all;
}

void SnapshotRequests::serve(const FrameReport& report, const PictureRequest& has) {
  waiting_.remove_if([&](Request& request) {
    if (!covers(has, request.pictures)) return false;
    request.promise.set_value(report);
    return true;
  });
}

void SnapshotRequests::fail(const std::string& reason) {
  for (Request& request : waiting_) {
    request.promise.set_exception(std::make_exception_ptr(Error(ErrorCode::failed_precondition, reason)));
  }
  waiting_.clear();
}

}  // namespace ocelli
