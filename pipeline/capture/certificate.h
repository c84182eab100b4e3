#pragma once

#include <gio/gio.h>

#include <optional>
#include <string>

#include "pipeline/capture/source.h"

// Judges cameras' certificates. Any thread may call these.
namespace ocelli {

// Of the first certificate in `pem`: SHA-256, in lower-case hexadecimal. Empty if there is none.
std::string fingerprint_of(const std::string& pem);

// Why the source does not trust the certificate with this fingerprint, if it pins another.
std::optional<std::string> pin_fault(const Source& source, const std::string& fingerprint);

// Why the source does not trust the peer of a finished handshake, if it does not.
std::optional<std::string> certificate_fault(const Source& source, GTlsClientConnection* connection);

}  // namespace ocelli
