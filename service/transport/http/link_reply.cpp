#include "service/transport/http/link_reply.h"

#include <absl/strings/numbers.h>
#include <absl/time/time.h>
#include <fmt/core.h>

#include <algorithm>

#include "service/api/patient_read.h"
#include "service/model/convert.h"
#include "service/model/error_status.h"
#include "service/model/names.h"
#include "service/transport/access/call_audit.h"
#include "service/transport/http/file_reply.h"

namespace ocelli {
namespace {

using namespace std::chrono_literals;
using Status = v1::EvidenceStatus;

constexpr Seconds usual_wait{25};   // many clients and proxies give up after 30 s
constexpr Seconds viewers_wait{3};  // before somebody who looks at an empty page gets what there is

// Any page or app may show the file, as whoever has the link may anyway.
HttpHeaders link_headers() {
  return {{"Content-Security-Policy",
           "default-src 'none'; img-src 'self'; media-src 'self'; style-src 'unsafe-inline'"},
          {"Cross-Origin-Resource-Policy", "cross-origin"},
          {"Access-Control-Allow-Origin", "*"},
          {"X-Content-Type-Options", "nosniff"},
          {"X-Robots-Tag", "noindex"},
          {"Referrer-Policy", "no-referrer"},
          {"Cache-Control", "no-store"}};
}

LinkRefusal refusal_of(const Error& error) {
  if (const auto* exact = dynamic_cast<const HttpError*>(&error))
    return {exact->status, error.what(), error.code(), exact->headers};
  return {canonical_code(error).http_status, error.what(), error.code()};
}

std::optional<std::int64_t> number_of(const ShownLink& link, const std::string& name, std::int64_t most) {
  const auto found = link.parameters.find(name);
  if (found == link.parameters.end()) return std::nullopt;
  if (std::int64_t number = 0; absl::SimpleAtoi(found->second, &number) && number >= 0 && number <= most)
    return number;
  throw Error(ErrorCode::invalid_argument, fmt::format("{} must be a whole number from 0 to {}", name, most));
}

// A clip may go on for an hour. A player fetches it in many ranges, all of which must be of one file, so it
// cannot be given one that grows. It is sent on to a fixed part: the same link with `until`. That needs no
// signature, as it only cuts the clip short.
class LinkReply {
 public:
  LinkReply(HttpRequest request, ShownLink link, Api& api)
      : request_(std::move(request)),
        link_(std::move(link)),
        api_(api),
        h264_(number_of(link_, "h264", 1) == 1),
        options_{link_headers(), number_of(link_, "download", 1) == 1},
        wait_s_(number_of(link_, "wait", static_cast<std::int64_t>(PatientRead::longest_wait_seconds))),
        until_ms_(is_clip() ? number_of(link_, "until", std::int64_t{1} << 42) : std::nullopt) {}

  HttpUse use() const { return until_ms_ ? HttpUse::file : HttpUse::link; }

  HttpResponse run(const HttpStream& stream) const {
    if (!until_ms_) return send_whole(stream);
    send_part(UtcTime(std::chrono::milliseconds(*until_ms_)), stream);
    return {};
  }

 private:
  struct Standing {
    std::string camera;
    Status status;
  };

  bool is_clip() const { return link_.kind == v1::Evidence::CLIP; }

  bool from_viewer() const {
    return request_.headers.contains("range") || request_.header("accept").starts_with("text/html");
  }

  HttpResponse send_whole(const HttpStream& stream) const {
    const Instant start = Instant::clock::now();
    const Seconds longest = wait_s_ ? Seconds(static_cast<double>(*wait_s_)) : usual_wait;
    // Never 0, with which the call would take the place of a download.
    Seconds wait = std::max<Seconds>(!wait_s_ && is_clip() && from_viewer() ? viewers_wait : longest, 1ms);
    for (;; wait = 1s) {
      if (try_whole(wait, stream)) return {};
      if (const auto end = is_clip() ? recorded_until() : std::nullopt) return redirect(*end);
      if (Instant::clock::now() - start < longest && !stream.gone()) continue;
      throw HttpError(503, "the file is still being made; try again in a moment", ErrorCode::unavailable,
                      {{"Retry-After", "5"}});
    }
  }

  // False, with nothing sent, if it is still being made after that time.
  bool try_whole(Seconds wait, const HttpStream& stream) const {
    bool begun = false;
    const FileSource source = [&](const v1::ByteRange& range, const FileParts& parts) {
      v1::ReadEvidenceRequest read;
      read.set_event_id(link_.event);
      read.set_kind(link_.kind);
      read.set_h264(h264_);
      read.set_wait_seconds(wait.count());
      *read.mutable_range() = range;
      api_.stream(read, FileParts{parts.send, parts.gone, [&] { begun = true; }});
    };
    try {
      send_file(request_, source, options_, stream);
      return true;
    } catch (const Error& error) {
      if (begun || error.code() != ErrorCode::not_found) throw;
      const auto state = standing().status.state();
      if (state == Status::PENDING) return false;
      if (state != Status::READY) throw;
    }
    send_file(request_, source, options_, stream);  // it was finished just now
    return true;
  }

  // With no state if the log does not hold the event.
  Standing standing() const {
    v1::ListEventsRequest list;
    *list.mutable_start_time() = to_message(link_.event_time() - 1us);
    *list.mutable_end_time() = to_message(link_.event_time() + 2us);
    list.set_page_size(1000);
    const auto page = api_.call<v1::ListEventsResponse>(list);
    for (const v1::Event& event : page.events()) {
      if ((event.worker().empty() ? dated_id(event) : event.id()) != link_.event) continue;
      for (const Status& status : event.evidence_status()) {
        if (status.kind() == link_.kind) return {event.camera(), status};
      }
    }
    return {};
  }

  // Empty unless the clip is being recorded or kept.
  std::optional<v1::ExportVideoRequest> part_until(UtcTime until) const {
    const auto [camera, status] = standing();
    if (!status.has_start_time()) return std::nullopt;
    v1::ExportVideoRequest part;
    part.set_name(camera_name(camera));
    *part.mutable_start_time() = status.start_time();
    *part.mutable_end_time() = to_message(
        std::min(until, status.has_end_time() ? to_time(status.end_time()) : UtcTime::clock::now()));
    return part;
  }

  // Empty until the video has come as far as the event.
  std::optional<UtcTime> recorded_until() const try {
    auto part = part_until(UtcTime::max());
    if (!part) return std::nullopt;
    part->mutable_range()->set_length(0);
    const auto held = api_.call<v1::ExportVideoResponse>(*part);
    if (held.kept().empty()) return std::nullopt;
    // Well within what is stored, so that the next segment changes nothing.
    const UtcTime end = to_time(held.kept().rbegin()->end_time()) - 250ms;
    return end > link_.event_time() ? std::optional(end) : std::nullopt;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::not_found) throw;
    return std::nullopt;
  }

  // The address is relative, and so right behind any proxy.
  HttpResponse redirect(UtcTime until) const {
    HttpResponse response{302, link_headers()};
    response.headers.emplace("Location",
                             fmt::format("clip.mp4?expires={}&signature={}&until={}{}{}", link_.expires_s,
                                         link_.claimed_signature, absl::ToUnixMillis(absl::FromChrono(until)),
                                         h264_ ? "&h264=1" : "", options_.download ? "&download=1" : ""));
    return response;
  }

  void send_part(UtcTime until, const HttpStream& stream) const {
    auto part = part_until(until);
    if (!part) throw Error(ErrorCode::not_found, "the clip has been removed, or is withheld");
    if (until <= to_time(part->start_time()))
      throw Error(ErrorCode::invalid_argument, "until is before the start of the clip");
    part->set_h264(h264_);
    const FileSource source = [&](const v1::ByteRange& range, const FileParts& parts) {
      *part->mutable_range() = range;
      const auto send = [&](const v1::ExportVideoResponse& reply) { return parts.send(reply.part()); };
      api_.stream<v1::ExportVideoResponse>(*part, {send, parts.gone});
    };
    send_file(request_, source, options_, stream);
  }

  HttpRequest request_;
  ShownLink link_;
  Api& api_;
  bool h264_;
  FileOptions options_;
  std::optional<std::int64_t> wait_s_;
  std::optional<std::int64_t> until_ms_;  // since 1970
};

ShownLink verified(const HttpRequest& request, LinkSigner& links) try {
  auto link = ShownLink::parse(link_path(request, links), request.query);
  links.verify(link);
  return link;
} catch (const Error& error) {
  if (error.code() == ErrorCode::unavailable) throw;
  audit_stranger(link_prefix, {.peer = "http " + request.peer.text()}, error.what());
  throw Error(ErrorCode::permission_denied, error.what());
}

}  // namespace

HttpResponse LinkRefusal::response() const {
  HttpResponse response{status, link_headers(), std::string(what()) + "\n"};
  response.headers.insert(headers.begin(), headers.end());
  response.headers.emplace("Content-Type", "text/plain; charset=utf-8");
  return response;
}

std::string link_path(const HttpRequest& request, const LinkSigner& links) {
  const auto url = links.url();
  if (url && request.path.starts_with(url->prefix + std::string(link_prefix)))
    return request.path.substr(url->prefix.size());
  return request.path.starts_with(link_prefix) ? request.path : "";
}

HttpJob admit_link(const HttpRequest& request, LinkSigner& links, Api& api, UtcTime now) try {
  const ShownLink link = verified(request, links);
  if (const auto end = absl::FromUnixSeconds(link.expires_s); absl::FromChrono(now) >= end) {
    throw HttpError(
        410, absl::FormatTime("this link expired on %Y-%m-%d at %H:%M:%S UTC", end, absl::UTCTimeZone()),
        ErrorCode::permission_denied);
  }
  const LinkReply reply(request, link, api);
  const auto run = [reply](const std::string& /*body*/, const HttpStream& stream) {
    try {
      return reply.run(stream);
    } catch (const Error& error) {
      throw refusal_of(error);
    }
  };
  return {run, reply.use()};
} catch (const Error& error) {
  throw refusal_of(error);
}

}  // namespace ocelli
