#include <algorithm>
#include <limits>
#include <map>
#include <thread>

#include "service/api/handlers.h"
#include "service/api/patient_read.h"
#include "service/api/requests.h"
#include "service/model/byte_range.h"
#include "service/model/convert.h"
#include "service/model/event_kinds.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/outputs/evidence/deletion.h"
#include "service/outputs/links/link.h"
#include "service/store/search/search_record.h"

namespace ocelli {
namespace {

constexpr std::int64_t part_bytes = 256 << 10;
constexpr std::chrono::hours longest_export{24};
constexpr std::chrono::milliseconds look_interval{50};  // at a file that is waited for

void check(const v1::ByteRange& range) {
  if (range.length() < 0) throw InvalidSetting("range.length", "must not be negative");
}

// A camera's own areas, with those that the caller adds.
std::vector<PastPrivacy> with_more(std::vector<PastPrivacy> privacy, const Areas& more) {
  if (more.empty()) return privacy;
  PastPrivacy& added = privacy.emplace_back(PastPrivacy{.through = std::numeric_limits<std::int64_t>::max()});
  *added.analysis.mutable_privacy() = more;
  validate(to_settings(added.analysis));
  return privacy;
}

// With it, a caller can export what has been recorded so far.
void add_start_of_open_clip(const EvidenceCatalog& catalog, v1::Event& event) {
  if (!is_pending(event, v1::Evidence::CLIP)) return;
  const auto note = catalog.note(evidence_key(event), EvidenceFormat::open_note);
  for (v1::EvidenceStatus& status : *event.mutable_evidence_status()) {
    if (note && status.kind() == v1::Evidence::CLIP)
      *status.mutable_start_time() = to_message(from_us(note->start_us()));
  }
}

v1::Event described(const EvidenceCatalog& catalog, v1::Event event) {
  catalog.describe(event, [] { return Areas(); });
  return event;
}

// Gives `send` one part at least, until that returns false. A range that starts past the end is empty.
template <typename Send>
void send_parts(const Download& download, const v1::ByteRange& range, const Send& send) {
  const auto size = static_cast<std::int64_t>(download.video->file.size());
  auto [offset, end] = bytes_within(range, size);
  v1::ReadEvidenceResponse part;
  part.set_mime_type(download.mime_type);
  part.set_size_bytes(size);
  part.set_file_name(download.file_name);
  part.set_etag(download.etag);
  for (bool first = true; first || offset < end; first = false, offset += part_bytes) {
    part.set_offset(offset);
    part.set_data(download.video->file.read(offset, std::min(part_bytes, end - offset)));
    if (!send(part)) return;
  }
}

}  // namespace

void Handlers::add_evidence_handlers() {
  add_handlers(&Handlers::get_evidence, &Handlers::read_evidence, &Handlers::export_video,
               &Handlers::delete_evidence);
}

v1::Event Handlers::logged_event(const std::string& id) {
  const auto date = id.find('_');
  const auto sequence = event_sequence(id.substr(0, date));
  auto page = node_.events().read({.after = sequence - 1, .before = sequence + 1});
  if (page.events.empty() || (date != std::string::npos && dated_id(page.events.front()) != id))
    throw Error(ErrorCode::not_found, "the log holds no event " + printable(id));
  return std::move(page.events.front());
}

void Handlers::describe_evidence(std::vector<v1::Event>& events) {
  std::map<std::string, std::vector<PastPrivacy>> privacy;  // by camera
  for (v1::Event& event : events) {
    if (!kind_of(event.type()).evidence()) continue;
    node_.evidence().describe(event, [&] {
      if (!privacy.contains(event.camera())) privacy[event.camera()] = node_.privacy(event.camera());
      return areas_for(privacy[event.camera()], event_sequence(event.id()));
    });
    add_start_of_open_clip(node_.evidence(), event);
  }
}

Download Handlers::open_evidence(const std::string& event_id, int kind, const VideoOptions& options,
                                 const Areas& privacy) {
  if (!v1::Evidence::Kind_IsValid(kind)) throw InvalidSetting("kind", "has no such value");
  const v1::Event event = logged_event(event_id);
  return node_.downloads().open(event,
                                kind == v1::Evidence::CLIP ? v1::Evidence::CLIP : v1::Evidence::PICTURE,
                                with_more(node_.privacy(event.camera()), privacy), options);
}

v1::Evidence Handlers::get_evidence(const v1::GetEvidenceRequest& request) {
  const Download download =
      open_evidence(request.event_id(), request.kind(), {.max_bytes = most_bytes_in_a_reply});
  v1::Evidence evidence;
  evidence.set_mime_type(download.mime_type);
  evidence.set_data(download.video->file.read(0, download.video->file.size()));
  return evidence;
}

void Handlers::read_evidence(const v1::ReadEvidenceRequest& request,
                             const ReplyStream<v1::ReadEvidenceResponse>& subscriber) {
  check(request.range());
  const auto send = [&] {
    const Download download =
        open_evidence(request.event_id(), request.kind(), {.h264 = request.h264()}, request.privacy());
    subscriber.subscribed();
    send_parts(download, request.range(), subscriber.send);
  };
  if (request.wait_seconds() == 0) {
    const StreamSlot slot = evidence_slot();
    return send();
  }
  const v1::Event event = logged_event(request.event_id());
  const PatientRead place(request, described(node_.evidence(), event));
  const auto kind = request.kind() == v1::Evidence::CLIP ? v1::Evidence::CLIP : v1::Evidence::PICTURE;
  const auto deadline = Instant::clock::now() + Seconds(request.wait_seconds());
  while (is_pending(described(node_.evidence(), event), kind) && Instant::clock::now() < deadline) {
    if (subscriber.gone()) return;
    if (ending()) throw stopping();
    std::this_thread::sleep_for(look_interval);
  }
  send();
}

void Handlers::export_video(const v1::ExportVideoRequest& request,
                            const ReplyStream<v1::ExportVideoResponse>& subscriber) {
  const std::string camera = camera_id(request.name());
  if (!request.has_start_time()) throw InvalidSetting("start_time", "is missing");
  if (!request.has_end_time()) throw InvalidSetting("end_time", "is missing");
  const UtcTime from = to_time(request.start_time());
  const UtcTime to = to_time(request.end_time());
  if (to <= from) throw InvalidSetting("end_time", "must be after start_time");
  if (MediaTime(to_us(to) - to_us(from)) > longest_export)
    throw InvalidSetting("end_time", "must be at most 24 hours after start_time");
  check(request.range());
  const StreamSlot slot = evidence_slot();
  const Download download = node_.downloads().export_video(
      camera, from, to, with_more(node_.privacy(camera), request.privacy()), {.h264 = request.h264()});
  subscriber.subscribed();
  v1::ExportVideoResponse reply = download.video->contents;
  send_parts(download, request.range(), [&](const v1::ReadEvidenceResponse& part) {
    *reply.mutable_part() = part;
    return subscriber.send(std::exchange(reply, {}));
  });
}

v1::DeleteEvidenceResponse Handlers::delete_evidence(const v1::DeleteEvidenceRequest& request) {
  EventQuery query = query_of(request);
  const bool period = request.event_id().empty();
  if (!period) {
    const auto sequence = event_sequence(request.event_id());
    query = {.cameras = {logged_event(request.event_id()).camera()},
             .after = sequence - 1,
             .before = sequence + 1};
  }
  if (period && !request.validate_only()) node_.search().erase(query.cameras.at(0), query.start, query.end);
  return ocelli::delete_evidence(node_.events(), node_.evidence(), query, period, request.validate_only());
}

}  // namespace ocelli
