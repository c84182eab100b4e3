#include "service/fleet/worker_record.h"

#include <google/protobuf/util/json_util.h>

#include <limits>

#include "pipeline/resources/named_costs.h"
#include "service/fleet/kube/clock.h"
#include "service/fleet/kube/json_fields.h"
#include "service/model/machine_report.h"
#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

using kube::integer_of;
using kube::Json;
using kube::member;
using kube::text_in;
namespace util = google::protobuf::util;

constexpr std::string_view lease_prefix = "worker-";
constexpr const char* record_annotation = "ocelli.io/worker";
constexpr std::int64_t max_duration_seconds = 3600;

[[noreturn]] void refuse(const std::string& problem) {
  throw Error(ErrorCode::damaged, problem);
}

Json write_report(Machine machine) {
  // Only the worker can tell which cameras such a guess may be held against.
  if (machine.network_guessed)
    machine.limits.total[Resource::network] = std::numeric_limits<double>::infinity();
  v1::MachineReport report = to_report(machine);
  report.clear_time();  // or every renewal would be a change
  std::string text;
  if (!util::MessageToJsonString(report, &text).ok()) refuse("the machine's report cannot be written");
  return Json::parse(text);
}

// Adds the costs and limits that this version knows and the report's writer did not.
void complete(v1::MachineReport& report) {
  static const v1::MachineReport defaults = [] {
    Machine machine;
    // As good as none, which a report may not say of the host's resources.
    machine.limits.total.values.fill(std::numeric_limits<float>::max());
    v1::MachineReport blank = to_report(machine);
    // The costs of each codec, without the claim to have it.
    Calibration& calibration = machine.costs.calibration;
    calibration.hardware.fill(DecodingCosts{});
    calibration.software.fill(DecodingCosts{});
    for (const auto& [name, cost] : named_costs(calibration)) blank.mutable_costs()->insert({name, cost});
    return blank;
  }();
  report.set_format_version(defaults.format_version());
  report.mutable_costs()->insert(defaults.costs().begin(), defaults.costs().end());
  // to_machine() takes the first of each name.
  report.mutable_limits()->MergeFrom(defaults.limits());
}

Machine read_machine(const Json& record) {
  util::JsonParseOptions options;
  options.ignore_unknown_fields = true;
  v1::MachineReport report;
  const Json& written = member(record, "machine");
  if (!written.is_object() || !util::JsonStringToMessage(kube::serialized(written), &report, options).ok() ||
      report.costs().empty()) {
    refuse("it has no report of its machine");
  }
  complete(report);
  Machine machine = to_machine(report);

  const Json& headroom = member(record, "headroom");
  machine.limits.headroom = headroom.is_number() ? headroom.get<double>() : 0;
  if (machine.limits.headroom < 0 || machine.limits.headroom > max_headroom) {
    refuse("its headroom is out of range");
  }
  const Json& device = member(record, "device");
  machine.device.kind = member(device, "kind") == "cuda" ? DeviceKind::cuda : DeviceKind::cpu;
  machine.device.id = printable(text_in(device, "id"));
  machine.device.driver = printable(report.driver_version());
  machine.device.threads = static_cast<int>(integer_of(member(device, "threads")));
  machine.device.decode_engines = static_cast<int>(integer_of(member(device, "decodeEngines")));
  machine.device.no_hardware_decoding = printable(text_in(device, "noHardwareDecoding"));
  return machine;
}

Json parse_record(const std::string& text) {
  // Writing a value out again recurses, so its depth is bounded.
  const auto shallow = [](int depth, Json::parse_event_t, const Json&) { return depth < 16; };
  Json record = Json::parse(text, shallow, false);
  if (!record.is_object())
    refuse(std::string("it has no JSON object in the annotation ") + record_annotation);
  return record;
}

}  // namespace

std::string lease_name(const std::string& worker) {
  return std::string(lease_prefix) + worker;
}

std::string worker_of_lease(const std::string& lease) {
  return lease.starts_with(lease_prefix) ? lease.substr(lease_prefix.size()) : "";
}

Json to_lease(const WorkerRecord& worker) {
  const DeviceInfo& device = worker.machine.device;
  const Json record = {{"run", worker.run},
                       {"address", worker.address},
                       {"node", worker.node},
                       {"nodeLabels", worker.node_labels},
                       {"draining", worker.draining},
                       {"stopped", worker.stopped},
                       {"failed", worker.failed},
                       {"device",
                        {{"kind", device.kind == DeviceKind::cuda ? "cuda" : "cpu"},
                         {"id", device.id},
                         {"threads", device.threads},
                         {"decodeEngines", device.decode_engines},
                         {"noHardwareDecoding", device.no_hardware_decoding}}},
                       {"headroom", worker.machine.limits.headroom},
                       {"machine", write_report(worker.machine)}};
  const std::string_view label = worker_leases;
  const std::size_t equals = label.find('=');
  Json lease = {{"apiVersion", "coordination.k8s.io/v1"}, {"kind", "Lease"}};
  Json& metadata = lease["metadata"];
  metadata["name"] = lease_name(worker.name);
  metadata["labels"][std::string(label.substr(0, equals))] = label.substr(equals + 1);
  metadata["annotations"][record_annotation] = kube::serialized(record);
  lease["spec"] = {{"holderIdentity", worker.name},
                   {"leaseDurationSeconds", worker.duration.count()},
                   {"renewTime", kube::micro_time_now()}};
  return lease;
}

WorkerRecord read_worker(const Json& lease) {
  const std::string name = printable(kube::name_of(lease));
  try {
    const Json record = parse_record(text_in(lease, "metadata", "annotations", record_annotation));
    WorkerRecord worker{
        .name = worker_of_lease(name),
        .run = printable(text_in(record, "run")),
        .address = printable(text_in(record, "address")),
        .node = printable(text_in(record, "node")),
        .machine = read_machine(record),
        .draining = member(record, "draining") == true,
        .stopped = member(record, "stopped") == true,
        .failed = member(record, "failed") == true,
        .duration = std::chrono::seconds(integer_of(member(lease, "spec", "leaseDurationSeconds")))};
    if (worker.name.empty()) refuse("its name does not start with " + std::string(lease_prefix));
    if (worker.duration.count() < 1 || worker.duration.count() > max_duration_seconds) {
      refuse("its duration is out of range");
    }
    for (const auto& [key, value] : member(record, "nodeLabels").items()) {
      worker.node_labels[key] = kube::text_of(value);
    }
    return worker;
  } catch (const Error& error) {
    refuse("the Lease " + quote(name) + " is not a worker's: " + error.what());
  }
}

std::string published_text(const Json& lease) {
  return text_in(lease, "metadata", "annotations", record_annotation) +
         std::to_string(integer_of(member(lease, "spec", "leaseDurationSeconds")));
}

}  // namespace ocelli::fleet
