#include <fmt/core.h>

#include "service/cli/views.h"
#include "service/model/names.h"
#include "service/model/text.h"
#include "service/tools/figures.h"

namespace ocelli::cli {
namespace {

std::string amount(double value, const std::string& unit) {
  if (unit == "bytes") return bytes(value);
  if (unit == "bytes_per_second") return rate(value, "B/s");
  if (unit == "bits_per_second") return rate(value, "b/s");
  if (unit == "ratio") return percent(value);
  if (unit == "looks_per_second") return rounded(value) + "/s";
  return unit == "cores" ? rounded(value) + " cores" : rounded(value);
}

std::string limit_text(const v1::Capacity::Resource& resource) {
  if (resource.limit_is_lower_bound()) return "≥ " + amount(resource.limit(), resource.unit());
  return resource.limit() > 0 ? amount(resource.limit(), resource.unit()) : "not known";
}

std::string basis_text(v1::Capacity::Basis basis) {
  return lower_case(v1::Capacity::Basis_Name(basis));
}

std::string hardware(const v1::Device& device) {
  if (device.kind() == v1::Device::CPU) return counted(device.threads(), "thread");
  return fmt::format("driver {}, {}, {}", device.driver_version(),
                     bytes(static_cast<double>(device.memory_bytes())),
                     counted(device.decode_engines(), "decode engine"));
}

std::string fit_text(const v1::Capacity::Fit& fit) {
  return fmt::format("{} in all, {} more now", counted(fit.total_cameras(), "camera"),
                     count(fit.additional_cameras()));
}

std::string overload_text(const v1::Device& device) {
  if (device.exhausted_resource().empty()) return {};
  return fmt::format("{} is exhausted; {} shed", device.exhausted_resource(),
                     counted(device.shed_cameras(), "camera"));
}

std::string decoders_text(const v1::Device& device) {
  if (!device.has_decoders()) return {};
  const auto& use = device.decoders();
  return fmt::format("{}{} for {}, {} sharing", count(use.open()),
                     use.limit() > 0 ? " of " + count(use.limit()) : "", counted(use.streams(), "stream"),
                     count(use.shared_streams()));
}

std::string detector_text(const v1::Device& device) {
  if (!device.has_detector()) return {};
  const auto& looks = device.detector().looks();
  return fmt::format("{}, {} made and {} missed", printable(device.detector().model()),
                     counted(looks.made(), "look"), count(looks.missed()));
}

void add_conditions(const v1::Device& device, Table& table) {
  const auto add = [&](const char* label, const std::string& text, Tone tone) {
    if (!text.empty()) table.add({label, {text, tone}});
  };
  add("Parked", device.parked_cameras() > 0 ? counted(device.parked_cameras(), "camera") : "", Tone::warning);
  add("Overload", overload_text(device), Tone::bad);
  add("Draining", device.draining() ? "it takes no cameras" : "", Tone::warning);
  add("Decoders", decoders_text(device), Tone::plain);
  add("Detector", detector_text(device), Tone::plain);
}

std::string summary(const v1::Device& device) {
  const auto& capacity = device.capacity();
  const auto& fit = capacity.with_headroom();
  Table table({"", ""});
  table.add({"Profile", fmt::format("{}, decoded in {}", capacity.profile(),
                                    lower_case(v1::Camera::Decoder_Name(capacity.decoder())))});
  if (!capacity.main_profile().empty()) table.add({"Main stream", capacity.main_profile()});
  table.add({"Capacity",
             {fmt::format("{}, leaving {} headroom", fit_text(fit), percent(capacity.headroom_ratio())),
              fit.additional_cameras() > 0 ? Tone::heading : Tone::bad}});
  table.add({"At the limit", fit_text(capacity.at_limit())});
  table.add({"Bottleneck", fmt::format("{} ({})", fit.bottleneck(), basis_text(capacity.basis()))});
  table.add({"Running", fmt::format("{}, {} streaming, {} real time", counted(device.cameras(), "camera"),
                                    count(device.streaming_cameras()), count(device.real_time_cameras()))});
  if (device.cameras() > 0)
    table.add({"Real time", {real_time_text(device.real_time()), tone_of(device.real_time())}});
  add_conditions(device, table);
  if (const auto& work = device.work(); work.upload_seconds() > 0) {
    const auto uploaded = static_cast<double>(work.upload_bytes());
    table.add({"Uploads", fmt::format("{} at {}, {} of that time overlapping kernels", bytes(uploaded),
                                      rate(uploaded / work.upload_seconds(), "B/s"),
                                      percent(work.upload_overlap_seconds() / work.upload_seconds()))});
  }
  if (!device.no_hardware_decoding_reason().empty()) {
    table.add({"No NVDEC", {device.no_hardware_decoding_reason(), Tone::warning}});
  }
  return table.text("  ");
}

std::string resources(const v1::Capacity& capacity) {
  Table table({"RESOURCE", "USE", ">", ">USED", ">LIMIT", ">A CAMERA", "BASIS", ""});
  for (const auto& resource : capacity.resources()) {
    const bool known = resource.has_utilization_ratio();
    const double use = resource.utilization_ratio();
    const auto crowded = use >= 1 ? Tone::bad : Tone::warning;
    table.add({resource.resource(),
               {known ? bar(use) : "", use > 1 - capacity.headroom_ratio() ? crowded : Tone::good},
               known ? fmt::format("{:.0f}%", 100 * use) : "",
               amount(resource.used(), resource.unit()),
               limit_text(resource),
               amount(resource.per_camera(), resource.unit()),
               basis_text(resource.basis()),
               {resource.resource() == capacity.with_headroom().bottleneck() ? "← runs out first" : "",
                Tone::heading}});
  }
  return table.text("  ");
}

}  // namespace

std::string device_table(const v1::ListDevicesResponse& list) {
  if (list.devices().empty()) return "No worker answers.\n";
  Table table({"ID", "WORKER", "ALIAS", "NAME", "STATE", ">CAMERAS", ">REAL TIME", ">PARKED", ">ROOM",
               "BOTTLENECK", "DECODERS", "NOTE"});
  std::string profile;
  for (const auto& device : list.devices()) {
    const auto& fit = device.capacity().with_headroom();
    profile = device.capacity().profile();
    table.add({device_id(device.name()),
               device.worker(),
               device.alias(),
               device.display_name(),
               device.draining() ? Cell("DRAINING", Tone::warning) : Cell("ACTIVE", Tone::good),
               count(device.cameras()),
               {count(device.real_time_cameras()), tone_of(device.real_time())},
               count(device.parked_cameras()),
               count(fit.additional_cameras()),
               fit.bottleneck(),
               decoders_text(device),
               Cell(overload_text(device), Tone::bad)});
  }
  return fmt::format("{}\nROOM is in further cameras of {}.\n", table.text(), profile);
}

std::string capacity_report(const v1::Device& device) {
  auto text =
      fmt::format("{} ({}, {})\n\n{}\n{}", toned(printable(device.display_name()), Tone::heading),
                  device_id(device.name()), hardware(device), summary(device), resources(device.capacity()));
  if (!device.capacity().notes().empty()) text += "\n";
  for (const auto& note : device.capacity().notes()) text += "  " + printable(note) + "\n";
  return text;
}

std::string unreachable_text(const google::protobuf::RepeatedPtrField<std::string>& workers) {
  if (workers.empty()) return {};
  return "No answer from " + printable(join(std::vector(workers.begin(), workers.end()), ", "));
}

std::string fleet_total(const v1::FleetCapacity& fleet) {
  Table table({"", ""});
  const auto& fit = fleet.with_headroom();
  table.add({"Capacity",
             {fit_text(fit) + ", with headroom", fit.additional_cameras() > 0 ? Tone::heading : Tone::bad}});
  table.add({"At the limit", fit_text(fleet.at_limit())});
  if (!fleet.unreachable().empty())
    table.add({"Left out", {unreachable_text(fleet.unreachable()), Tone::bad}});
  return fmt::format("{}\n\n{}", toned("The fleet", Tone::heading), table.text("  "));
}

}  // namespace ocelli::cli
