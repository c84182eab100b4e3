#include "service/cli/camera_source.h"

#include "pipeline/base/text_file.h"
#include "pipeline/capture/origin.h"
#include "pipeline/capture/trust.h"

namespace ocelli::cli {

Source source_of(const CameraFlags& flags) {
  Source source{flags.uri, flags.user.value_or("")};
  if (!flags.password_file.empty()) source.password = read_password_file(flags.password_file);
  if (flags.transport == "udp") source.transport = RtspTransport::udp;
  source = split_credentials(std::move(source));
  const auto origin = origin_of(source.uri);
  if (flags.ca.empty() && flags.fingerprint.empty()) return source;

  if (!origin || !origin->secure()) throw UsageError("--ca and --fingerprint are for rtsps:// and https://");
  if (!flags.fingerprint.empty()) source.fingerprint = plain_fingerprint(flags.fingerprint);
  if (!flags.ca.empty()) source.authorities = read_authorities(flags.ca);
  return source;
}

}  // namespace ocelli::cli
