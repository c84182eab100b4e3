#include "service/fleet/api/evidence_relay.h"

#include <fmt/core.h>

#include <algorithm>

#include "service/api/patient_read.h"
#include "service/fleet/api/event_list.h"
#include "service/fleet/api/video_gaps.h"
#include "service/model/byte_range.h"
#include "service/model/names.h"
#include "service/outputs/evidence/catalog.h"

namespace ocelli::fleet {
namespace {

using Part = v1::ReadEvidenceResponse;

constexpr Seconds evidence_limit{30};

// `subscribed` waits for the first reply, as gRPC also opens a stream that the worker goes on to refuse.
template <typename Reply, typename Edit>
void relay(Workers& workers, const std::string& worker, const Message& request, bool may_be_silent,
           const ReplyStream<Reply>& reader, const Edit& edit) {
  bool first = true;
  const auto pass_on = [&](const std::string& bytes) {
    Reply reply;
    if (!reply.ParseFromString(bytes)) throw no_answer(worker);
    edit(reply, first);
    if (std::exchange(first, false)) reader.subscribed();
    return reader.send(reply);
  };
  stream_one(workers, worker, request, {pass_on, reader.gone}, may_be_silent ? Seconds(0) : evidence_limit);
}

template <typename Request>
Request with_areas(Request request, const Areas& areas) {
  request.mutable_privacy()->MergeFrom(areas);
  return request;
}

}  // namespace

const Areas& EvidenceRelay::areas_of(const std::string& camera) {
  const auto [entry, added] = areas_.try_emplace(camera);
  if (added) entry->second = analysis_of_(camera).privacy();
  return entry->second;
}

void EvidenceRelay::withhold_clip(v1::Event& event) {
  for (v1::EvidenceStatus& status : *event.mutable_evidence_status()) {
    if (status.kind() != v1::Evidence::CLIP || status.state() != v1::EvidenceStatus::READY) continue;
    if (covers(status.blanked(), areas_of(event.camera()))) return;
    status = withheld_clip();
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
  v1::Evidence evidence;
  if (areas_of(event.camera()).empty()) {
    auto forwarded = request;
    forwarded.set_event_id(event.id());
    call_one(workers_, worker, forwarded, evidence, evidence_limit);
    return evidence;
  }
  v1::ReadEvidenceRequest parts;
  parts.set_event_id(request.event_id());
  parts.set_kind(request.kind());
  parts.mutable_range()->set_length(most_bytes_in_a_reply);
  read(parts, {[&](const Part& part) {
         evidence.set_mime_type(part.mime_type());
         evidence.mutable_data()->append(part.data());
         return true;
       }});
  return evidence;
}

void EvidenceRelay::read(const v1::ReadEvidenceRequest& request, const ReplyStream<Part>& reader) {
  const auto [worker, event] = find_event(workers_, request.event_id());
  auto forwarded = with_areas(request, areas_of(event.camera()));
  forwarded.set_event_id(event.id());
  std::optional<PatientRead> place;
  if (request.wait_seconds() != 0) place.emplace(request, event);
  relay(workers_, worker, forwarded, request.h264() || place, reader, [](Part& /*part*/, bool /*first*/) {});
}

void EvidenceRelay::export_video(const v1::ExportVideoRequest& request,
                                 const ReplyStream<v1::ExportVideoResponse>& reader) {
  const auto camera = camera_id(request.name());
  const auto forwarded = with_areas(request, areas_of(camera));
  auto describe = forwarded;
  describe.set_h264(false);
  describe.mutable_range()->set_offset(0);
  describe.mutable_range()->set_length(0);
  // One that has stopped still has its volume.
  std::map<std::string, v1::ExportVideoRequest> requests;
  for (const auto& entry : workers_.roster()) requests[entry.first] = describe;
  auto answers = ask_each<v1::ExportVideoResponse>(workers_, requests, evidence_limit);

  std::vector<HeldVideo> holders;
  holders.reserve(answers.replies.size());
  for (auto& [worker, reply] : answers.replies) holders.push_back({worker, std::move(reply)});
  std::erase_if(answers.failures,
                [](const auto& entry) { return entry.second.code() == ErrorCode::not_found; });
  const HeldVideo* best = best_holder(request, holders);
  if (best == nullptr) {
    if (!answers.failures.empty()) throw Error(answers.failures.begin()->second);
    throw Error(ErrorCode::not_found,
                fmt::format("no worker has kept video of camera {} in that time", camera));
  }
  const auto edit = [&](v1::ExportVideoResponse& reply, bool first) {
    // Two workers may give different files the same one.
    reply.mutable_part()->set_etag(best->worker + "-" + reply.part().etag());
    if (first) explain_gaps(best->worker, holders, answers.failures, reply);
  };
  relay(workers_, best->worker, forwarded, request.h264(), reader, edit);
}

}  // namespace ocelli::fleet
