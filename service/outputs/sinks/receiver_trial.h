#pragma once

#include "ocelli/v1/system.pb.h"
#include "service/outputs/sinks/receiver.h"
#include "service/outputs/sinks/sink_options.h"

// What a receiver is sent as a test.
namespace ocelli {

// The cameras that a test is about: the one that is asked for, or else those that the receiver takes. Throws
// `not_found`.
std::vector<v1::Camera> trial_cameras(const std::string& asked, const DeliveryOptions& options,
                                      const CameraReader& cameras);

// The newest of their recent events that has a stored picture, with the status of those files that are not
// lost.
std::optional<v1::Event> latest_pictured(std::span<const v1::Camera> cameras, EventLog& log,
                                         const EvidenceCatalog& evidence);

// `linked` has the links to send, if there are any.
Notice trial_notice(const std::string& receiver, const v1::Event& linked, UtcTime now);

// Why none of these cameras could give the receiver a useful alarm. Without `complete`, there may be others.
std::vector<std::string> trial_warnings(const DeliveryOptions& options, std::span<const v1::Camera> cameras,
                                        bool complete);

}  // namespace ocelli
