#include "service/fleet/api/evidence_relay.h"

#include <fmt/core.h>
#include <google/protobuf/util/message_differencer.h>

#include <algorithm>

#include "service/fleet/api/event_list.h"
#include "service/fleet/api/video_gaps.h"
#include "service/model/byte_range.h"
#include "service/model/names.h"
#include "service/outputs/evidence/privacy.h"
#include "vision/settings.h"

namespace ocelli::fleet {
namespace {

using Part = v1::ReadEvidenceResponse;

constexpr Seconds camera_limit{3};
constexpr Seconds evidence_limit{30};
constexpr std::int64_t part_bytes = 256 << 10;

std::string why_withheld(const std::string& worker) {
  return fmt::format("it is on worker {}, which may not know all of its camera's privacy areas", worker);
}

Error withheld(const char* what, const std::string& worker) {
  return {ErrorCode::failed_precondition, fmt::format("the {} is withheld: {}", what, why_withheld(worker))};
}

// `subscribed` waits for the first reply, as gRPC also opens a stream that the worker goes on to refuse.
template <typename Reply, typename Edit>
void relay(Workers& workers, const std::string& worker, const Message& request, bool encodes,
           const ReplyStream<Reply>& reader, const Edit& edit) {
  bool first = true;
  const auto pass_on = [&](const std::string& bytes) {
    Reply reply;
    if (!reply.ParseFromString(bytes)) throw no_answer(worker);
    edit(reply, first);
    if (std::exchange(first, false)) reader.subscribed();
    return reader.send(reply);
  };
  stream_one(workers, worker, request, {pass_on, reader.gone}, encodes ? Seconds(0) : evidence_limit);
}

// The description of a picture, with all of its bytes.
Part whole_picture(Workers& workers, const std::string& worker, v1::ReadEvidenceRequest request,
                   const Cancelled& gone) {
  request.clear_range();
  Part whole;
  const auto gather = [&](const Part& part) {
    if (whole.data().empty()) {
      whole = part;
    } else {
      whole.mutable_data()->append(part.data());
    }
    return true;
  };
  relay<Part>(workers, worker, request, false, {gather, gone}, [](Part& /*part*/, bool /*first*/) {});
  return whole;
}

void send_range(Part part, const std::string& file, const v1::ByteRange& range,
                const ReplyStream<Part>& reader) {
  part.set_size_bytes(std::ssize(file));
  part.set_etag(fmt::format("{}-{:x}", part.etag(), std::hash<std::string>()(file)));
  auto [position, end] = bytes_within(range, part.size_bytes());
  reader.subscribed();
  do {
    part.set_offset(position);
    part.set_data(file.substr(position, std::min(part_bytes, end - position)));
    position += std::ssize(part.data());
  } while (reader.send(part) && position < end);
}

}  // namespace

v1::Analysis EvidenceRelay::areas_at(const std::string& worker, const std::string& camera) {
  if (silent_.contains(worker)) return {};
  v1::GetCameraRequest request;
  request.set_name(camera_name(camera));
  try {
    v1::Camera held;
    call_one(workers_, worker, request, held, camera_limit);
    return held.analysis();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) silent_.insert(worker);
    return {};
  }
}

// The worker itself is asked, as the camera's status may lag behind an edit or a move.
const v1::Analysis& EvidenceRelay::areas_unknown_to(const std::string& worker, const std::string& camera) {
  const auto [entry, added] = unknown_.try_emplace({worker, camera});
  if (!added) return entry->second;
  const auto wanted = analysis_of_(camera);
  if (wanted.privacy().empty()) return entry->second;
  const auto known = areas_at(worker, camera);
  for (const v1::Area& area : wanted.privacy()) {
    const auto same = [&](const v1::Area& other) {
      return google::protobuf::util::MessageDifferencer::Equivalent(area, other);
    };
    if (std::ranges::none_of(known.privacy(), same)) *entry->second.add_privacy() = area;
  }
  return entry->second;
}

void EvidenceRelay::withhold_clip(v1::Event& event) {
  for (v1::EvidenceStatus& status : *event.mutable_evidence_status()) {
    if (status.kind() != v1::Evidence::CLIP || status.state() != v1::EvidenceStatus::READY) continue;
    if (areas_unknown_to(event.worker(), event.camera()).privacy().empty()) return;
    status.Clear();
    status.set_kind(v1::Evidence::CLIP);
    status.set_state(v1::EvidenceStatus::WITHHELD);
    status.set_reason(why_withheld(event.worker()));
    // Only a list has these two.
    auto& kinds = *event.mutable_evidence();
    if (const auto clip = std::find(kinds.begin(), kinds.end(), v1::Evidence::CLIP); clip != kinds.end()) {
      kinds.erase(clip);
      event.set_clip_withheld(true);
    }
  }
}

v1::Evidence EvidenceRelay::get(const v1::GetEvidenceRequest& request) {
  const auto [worker, event] = find_event(workers_, request.event_id());
  auto forwarded = request;
  forwarded.set_event_id(event.id());
  v1::Evidence evidence;
  call_one(workers_, worker, forwarded, evidence, evidence_limit);
  const auto& areas = areas_unknown_to(worker, event.camera());
  if (areas.privacy().empty()) return evidence;
  if (request.kind() == v1::Evidence::CLIP) throw withheld("clip", worker);
  apply_privacy(areas, evidence);
  return evidence;
}

void EvidenceRelay::read(const v1::ReadEvidenceRequest& request, const ReplyStream<Part>& reader) {
  const auto [worker, event] = find_event(workers_, request.event_id());
  auto forwarded = request;
  forwarded.set_event_id(event.id());
  const auto& areas = areas_unknown_to(worker, event.camera());
  if (areas.privacy().empty()) {
    return relay(workers_, worker, forwarded, request.h264(), reader, [](Part& /*part*/, bool /*first*/) {});
  }
  if (request.kind() == v1::Evidence::CLIP) {
    // A clip that is lost, or was never kept, fails as the worker says.
    forwarded.set_h264(false);
    forwarded.mutable_range()->set_length(0);
    Part described;
    call_one(workers_, worker, forwarded, described, evidence_limit);
    throw withheld("clip", worker);
  }
  if (request.range().length() < 0) throw InvalidSetting("range.length", "must not be negative");
  const Part whole = whole_picture(workers_, worker, forwarded, reader.gone);
  if (reader.gone()) return;
  v1::Evidence picture;
  picture.set_mime_type(whole.mime_type());
  picture.set_data(whole.data());
  apply_privacy(areas, picture);
  send_range(whole, picture.data(), request.range(), reader);
}

void EvidenceRelay::export_video(const v1::ExportVideoRequest& request,
                                 const ReplyStream<v1::ExportVideoResponse>& reader) {
  const auto camera = camera_id(request.name());
  auto describe = request;
  describe.set_h264(false);
  describe.mutable_range()->set_offset(0);
  describe.mutable_range()->set_length(0);
  // One that has stopped still has its volume.
  std::map<std::string, v1::ExportVideoRequest> requests;
  for (const auto& entry : workers_.roster()) requests[entry.first] = describe;
  auto answers = ask_each<v1::ExportVideoResponse>(workers_, requests, evidence_limit);

  std::vector<HeldVideo> holders;
  for (auto& [worker, reply] : answers.replies) {
    const bool allowed = areas_unknown_to(worker, camera).privacy().empty();
    holders.push_back({worker, std::move(reply), allowed ? "" : why_withheld(worker)});
  }
  std::erase_if(answers.failures,
                [](const auto& entry) { return entry.second.code() == ErrorCode::not_found; });
  const HeldVideo* best = best_holder(request, holders);
  if (best == nullptr) {
    if (!holders.empty()) throw withheld("video", holders.front().worker);
    if (!answers.failures.empty()) throw Error(answers.failures.begin()->second);
    throw Error(ErrorCode::not_found,
                fmt::format("no worker has kept video of camera {} in that time", camera));
  }
  const auto edit = [&](v1::ExportVideoResponse& reply, bool first) {
    // Two workers may give different files the same one.
    reply.mutable_part()->set_etag(best->worker + "-" + reply.part().etag());
    if (first) explain_gaps(best->worker, holders, answers.failures, reply);
  };
  relay(workers_, best->worker, request, request.h264(), reader, edit);
}

}  // namespace ocelli::fleet
