#include <fmt/core.h>

#include <map>

#include "service/api/handlers.h"
#include "service/api/requests.h"
#include "service/model/names.h"
#include "service/outputs/evidence/privacy.h"
#include "service/outputs/evidence/recorder.h"
#include "service/store/camera_store.h"
#include "service/store/event_log.h"

namespace ocelli {
namespace {

v1::Evidence::Kind kind_of(EvidenceFormat format) {
  return format == EvidenceFormat::jpeg ? v1::Evidence::PICTURE : v1::Evidence::CLIP;
}

const char* mime_type_of(EvidenceFormat format) {
  if (format == EvidenceFormat::jpeg) return "image/jpeg";
  return format == EvidenceFormat::mp4 ? "video/mp4" : "video/quicktime";
}

}  // namespace

v1::Event Handlers::logged_event(const std::string& id) {
  const auto sequence = event_sequence(id);
  auto page = backend_.events().read({.after = sequence - 1, .before = sequence + 1});
  if (page.events.empty()) throw Error(ErrorCode::not_found, "the log holds no event " + id);
  return std::move(page.events.front());
}

void Handlers::list_evidence(v1::ListEventsResponse& page) {
  std::map<std::string, std::vector<PastPrivacy>> privacy;  // by camera
  for (v1::Event& event : *page.mutable_events()) {
    const EvidenceKey key = evidence_key(event);
    for (const auto format : backend_.evidence().formats(key)) {
      event.add_evidence(kind_of(format));
      if (format == EvidenceFormat::jpeg) continue;
      if (!privacy.contains(event.camera())) privacy[event.camera()] = backend_.privacy(event.camera());
      for (const PastPrivacy& areas : privacy[event.camera()]) {
        if (key.sequence <= areas.through) apply_privacy(areas.analysis, event);
      }
    }
  }
}

v1::Evidence Handlers::get_evidence(const v1::GetEvidenceRequest& request) {
  if (!v1::Evidence::Kind_IsValid(request.kind())) throw InvalidSetting("kind", "has no such value");
  const auto kind = request.kind() == v1::Evidence::CLIP ? v1::Evidence::CLIP : v1::Evidence::PICTURE;
  const v1::Event event = logged_event(request.event_id());
  const EvidenceKey key = evidence_key(event);
  for (const EvidenceFormat format : backend_.evidence().formats(key)) {
    auto bytes = kind_of(format) == kind ? backend_.evidence().read(key, format) : std::nullopt;
    if (!bytes) continue;
    v1::Evidence evidence;
    evidence.set_mime_type(mime_type_of(format));
    evidence.set_data(std::move(*bytes));
    v1::Analysis covering;
    for (const PastPrivacy& areas : backend_.privacy(event.camera())) {
      if (key.sequence <= areas.through) covering.mutable_privacy()->MergeFrom(areas.analysis.privacy());
    }
    apply_privacy(covering, evidence);
    return evidence;
  }
  throw Error(
      ErrorCode::not_found,
      fmt::format("event {} has no {}: camera {} kept none of it, or it is not finished yet, or the quota "
                  "or an admin has removed it",
                  event.id(), kind == v1::Evidence::CLIP ? "clip" : "picture", event.camera()));
}

v1::DeleteEvidenceResponse Handlers::delete_evidence(const v1::DeleteEvidenceRequest& request) {
  auto query = query_of(request);
  EvidenceStore& store = backend_.evidence();
  v1::DeleteEvidenceResponse response;
  const auto erase = [&](const v1::Event& event) {
    const EvidenceKey key = evidence_key(event);
    for (const auto format : store.formats(key)) {
      response.set_deleted_files(response.deleted_files() + 1);
      response.set_deleted_bytes(response.deleted_bytes() +
                                 static_cast<std::int64_t>(store.bytes(key, format)));
    }
    if (!request.validate_only()) store.erase(key);
  };
  if (!request.event_id().empty()) {
    erase(logged_event(request.event_id()));
    return response;
  }
  query.types = evidence_types();
  query.before = backend_.events().newest() + 1;
  while (query.after + 1 < query.before) {
    const auto page = backend_.events().read(query);
    for (const v1::Event& event : page.events) erase(event);
    query.after = page.reached;
  }
  return response;
}

}  // namespace ocelli
