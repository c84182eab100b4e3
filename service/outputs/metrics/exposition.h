#pragma once

#include <functional>
#include <span>

#include "ocelli/v1/camera.pb.h"
#include "ocelli/v1/device.pb.h"
#include "pipeline/resources/workload.h"
#include "service/outputs/evidence/catalog.h"
#include "service/outputs/metrics/scrape.h"
#include "service/store/event_log.h"

namespace ocelli {

void add_storage_metrics(Scrape& scrape, const EventLog& events, const EvidenceTotals& evidence);
void add_device_metrics(Scrape& scrape, const v1::Device& device, std::span<const StreamInfo> profiles,
                        const std::function<v1::Capacity(const Workload&)>& capacity_for);
void add_camera_metrics(Scrape& scrape, const v1::Camera& camera);

}  // namespace ocelli
