#include "service/transport/http/file_reply.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <glib.h>

#include <algorithm>
#include <charconv>

#include "service/model/byte_range.h"
#include "service/model/text.h"

namespace ocelli {
namespace {

using Part = v1::ReadEvidenceResponse;

// Larger than any file, and small enough to add to.
constexpr std::int64_t far_offset = std::int64_t{1} << 60;

std::optional<std::int64_t> read_offset(std::string_view digits) {
  if (digits.empty() || digits.find_first_not_of("0123456789") != std::string_view::npos) return std::nullopt;
  std::int64_t offset = far_offset;  // which stays if the number is too large
  std::from_chars(digits.data(), digits.data() + digits.size(), offset);
  return std::min(offset, far_offset);
}

// In a fleet these texts come from another process, and must not be able to end a header.
std::string escaped(const std::string& text, const char* allowed = nullptr) {
  const std::unique_ptr<char, decltype(&g_free)> safe(g_uri_escape_string(text.c_str(), allowed, FALSE),
                                                      &g_free);
  return safe.get();
}

std::string etag_of(const Part& part) {
  return '"' + escaped(part.etag()) + '"';
}

bool lists(const std::string& header, const std::string& etag) {
  const std::vector<std::string> listed = absl::StrSplit(header, absl::ByAnyChar(", \t"));
  return header == "*" || std::ranges::count(listed, etag) > 0;
}

class FileReply {
 public:
  FileReply(const HttpRequest& request, const FileOptions& options, const HttpStream& stream)
      : request_(request), options_(options), stream_(stream) {}

  // False, with nothing sent, if the range is of a version that the file has no longer.
  bool send(const FileSource& source, const std::optional<v1::ByteRange>& range) {
    bool outdated = false;
    const auto take = [&](const Part& part) {
      if (!begun_) {
        outdated =
            range && request_.headers.contains("if-range") && request_.header("if-range") != etag_of(part);
        if (outdated) return false;
        begin(part, range);
      }
      return write(part);
    };
    auto asked = range.value_or(v1::ByteRange());
    if (request_.verb == "HEAD") asked.set_length(0);
    source(asked, {take, stream_.gone});
    if (!begun_ && !outdated) throw Error(ErrorCode::unavailable, "the file was not sent");
    return begun_;
  }

 private:
  void require_version(const Part& first) const {
    const auto etag = etag_of(first);
    if ((request_.headers.contains("if-match") && !lists(request_.header("if-match"), etag)) ||
        (!options_.version.empty() && options_.version != escaped(first.etag()))) {
      throw HttpError(412, "the file has changed since that version of it was read", ErrorCode::conflict);
    }
  }

  void begin(const Part& first, const std::optional<v1::ByteRange>& range) {
    require_version(first);
    const auto size = first.size_bytes();
    const auto [start, end] = bytes_within(range.value_or(v1::ByteRange()), size);
    auto headers = options_.headers;
    headers.insert({{"ETag", etag_of(first)},
                    {"Accept-Ranges", "bytes"},
                    {"Content-Type", escaped(first.mime_type(), "/")},
                    {"Content-Disposition",
                     fmt::format(R"({}; filename="{}")", options_.download ? "attachment" : "inline",
                                 escaped(first.file_name()))},
                    {"X-Accel-Buffering", "no"}});
    const auto held = request_.header("if-none-match");
    if (lists(held, etag_of(first)) || lists(held, "W/" + etag_of(first))) {
      begun_ = true;
      return stream_.begin_file(304, headers, size);
    }
    if (range && start == end) {
      throw HttpError(416, fmt::format("the range holds none of the file's {} bytes", size),
                      ErrorCode::invalid_argument, {{"Content-Range", fmt::format("bytes */{}", size)}});
    }
    if (range) headers.emplace("Content-Range", fmt::format("bytes {}-{}/{}", start, end - 1, size));
    etag_ = first.etag();
    position_ = start;
    end_ = request_.verb == "HEAD" ? start : end;
    begun_ = true;
    stream_.begin_file(range ? 206 : 200, headers, end - start);
  }

  // A part that does not go on where the last one ended cuts the body short, which every client notices.
  bool write(const Part& part) {
    const auto count = std::ssize(part.data());
    if (position_ == end_ || part.etag() != etag_ || part.offset() != position_ || count > end_ - position_) {
      return false;
    }
    position_ += count;
    return stream_.write(part.data());
  }

  const HttpRequest& request_;
  const FileOptions& options_;
  const HttpStream& stream_;
  bool begun_ = false;
  std::string etag_;
  std::int64_t position_ = 0;
  std::int64_t end_ = 0;
};

}  // namespace

std::optional<v1::ByteRange> read_range(std::string_view header) {
  constexpr std::string_view unit = "bytes=";
  const auto dash = header.find('-');
  if (lower_case(header.substr(0, unit.size())) != unit || dash == std::string_view::npos)
    return std::nullopt;
  const auto first = read_offset(header.substr(unit.size(), dash - unit.size()));
  const auto last = read_offset(header.substr(dash + 1));
  v1::ByteRange range;
  if (dash == unit.size() && last) {
    range.set_offset(-*last);
    range.set_length(*last);
    return range;
  }
  if (!first || (last ? *last < *first : dash + 1 < header.size())) return std::nullopt;
  range.set_offset(*first);
  if (last) range.set_length(*last - *first + 1);
  return range;
}

void send_file(const HttpRequest& request, const FileSource& source, const FileOptions& options,
               const HttpStream& stream) {
  FileReply reply(request, options, stream);
  const auto range = request.verb == "GET" ? read_range(request.header("range")) : std::nullopt;
  if (!reply.send(source, range)) reply.send(source, std::nullopt);
}

}  // namespace ocelli
