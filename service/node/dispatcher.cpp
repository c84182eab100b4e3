#include "service/node/dispatcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <exception>
#include <utility>

namespace ocelli {
namespace {

std::vector<int> hardware_of(const Stations& stations) {
  std::vector<int> hardware;
  for (const auto& station : stations) hardware.push_back(station->hardware());
  return hardware;
}

// Empty for a stream that has no cost on record. If it cannot be decoded either, the engine will say so.
std::optional<Claim> claim_of(const Station& station, const Tenant& tenant) {
  if (!tenant.stream.profile) return std::nullopt;
  try {
    const CameraSpec& spec = tenant.spec;
    return station.estimator().claim({*tenant.stream.profile, spec.analysis, spec.decoder, spec.history});
  } catch (const Error& error) {
    if (error.code() == ErrorCode::device_failed) throw;
    return std::nullopt;
  }
}

std::optional<Decoding> decoding_of(const CameraStatus& status) {
  if (status.route == DecodeRoute::none) return std::nullopt;
  if (status.route == DecodeRoute::software) return Decoding::spilled;
  return status.shared_decoder ? Decoding::shared : Decoding::usual;
}

}  // namespace

Dispatcher::Dispatcher(const Stations& stations, const LedgerOptions& options)
    : stations_(stations), ledger_(hardware_of(stations), options) {
  read_allowances();
}

void Dispatcher::read_allowances() {
  for (int i = 0; i < std::ssize(stations_); ++i)
    ledger_.set_allowance(i, stations_[i]->estimator().allowance());
}

std::vector<bool> Dispatcher::able_stations(const Tenant& tenant) const {
  std::vector<bool> able(stations_.size());
  std::exception_ptr objection;
  for (int i = 0; i < std::ssize(stations_); ++i) {
    if (tenant.pin.value_or(i) != i) continue;
    try {
      stations_[i]->engine().check(tenant.spec);
      able[i] = true;
    } catch (const Error&) {
      if (!objection) objection = std::current_exception();
    }
  }
  if (std::count(able.begin(), able.end(), true) == 0) std::rethrow_exception(objection);
  return able;
}

void Dispatcher::check(const Tenant& tenant) const {
  able_stations(tenant);
}

Applicant Dispatcher::applicant_of(const Resident& resident) const {
  const Tenant& tenant = resident.tenant;
  Applicant applicant{tenant.spec.id, tenant.spec.priority, tenant.arrival, tenant.forced};
  applicant.open = resident.open;
  for (std::size_t i = 0; i < stations_.size(); ++i) {
    applicant.claims.push_back(resident.able[i] ? claim_of(*stations_[i], tenant) : std::nullopt);
  }
  applicant.known =
      std::ranges::any_of(applicant.claims, [](const auto& claim) { return claim.has_value(); });
  for (std::size_t i = 0; i < stations_.size() && !applicant.known; ++i) {
    if (resident.able[i]) applicant.claims[i] = Claim{};
  }
  return applicant;
}

std::string Dispatcher::reason_of(const Offer& offer) const {
  return offer.shortfall ? to_string(*offer.shortfall, stations_.at(offer.shortfall->device)->id())
                         : "no device: those that could run it are draining";
}

void Dispatcher::refuse(const std::string& id, const Offer& offer) const {
  if (offer.shortfall) throw NoRoom(id, stations_.at(offer.shortfall->device)->id(), *offer.shortfall);
  throw Error(ErrorCode::failed_precondition, fmt::format("camera {} has {}", id, reason_of(offer)));
}

void Dispatcher::run(Resident& resident, const Booking& booking) {
  const CameraSpec& spec = resident.tenant.spec;
  const Station& target = *stations_.at(booking.device);
  if (resident.station == booking.device) {
    target.engine().update(spec);
    target.engine().resume(spec.id);
  } else {
    if (resident.station >= 0) {
      stations_.at(resident.station)->engine().remove(spec.id, "the camera moved to " + target.id());
    }
    target.engine().add(spec);
    resident.open.reset();
  }
  resident.station = booking.device;
  resident.parked = false;
  resident.spilled = booking.decoding == Decoding::spilled;
}

void Dispatcher::park(Resident& resident, const std::string& reason) {
  const CameraSpec& spec = resident.tenant.spec;
  if (resident.station >= 0 && resident.able.at(resident.station)) {
    Engine& engine = stations_.at(resident.station)->engine();
    engine.park(spec.id, reason);
    engine.update(spec);
  } else {
    if (resident.station >= 0) stations_.at(resident.station)->engine().remove(spec.id, reason);
    const auto& able = resident.able;
    resident.station = static_cast<int>(std::find(able.begin(), able.end(), true) - able.begin());
    stations_.at(resident.station)->engine().add_parked(spec, reason);
  }
  resident.parked = true;
  resident.spilled = false;
  resident.open.reset();
}

void Dispatcher::settle(Resident& resident, const Applicant& applicant, const Offer& offer) {
  if (offer.booking) {
    ledger_.book(applicant, *offer.booking);
    run(resident, *offer.booking);
  } else {
    ledger_.queue(applicant);
    park(resident, reason_of(offer));
  }
}

void Dispatcher::follow_ledger(const std::vector<std::string>& ids) {
  for (const auto& id : ids) run(residents_.at(id), ledger_.booking(id).value());
}

void Dispatcher::restore(const Tenant& tenant) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  const Resident resident{tenant, able_stations(tenant)};
  const Applicant applicant = applicant_of(resident);
  Offer offer = ledger_.offer(applicant);
  // As before the restart, a camera that fits nowhere else runs on a draining device.
  for (int station = 0; station < std::ssize(stations_) && !offer.booking; ++station) {
    if (!ledger_.draining(station)) continue;
    ledger_.set_draining(station, false);
    offer = ledger_.offer(applicant);
    ledger_.set_draining(station, true);
  }
  settle(residents_[applicant.id] = resident, applicant, offer);
}

void Dispatcher::put(Tenant tenant, bool new_stream, const Commit& commit) {
  const std::lock_guard changing(change_mutex_);
  const auto found = residents_.find(tenant.spec.id);
  Resident next = found != residents_.end() ? found->second : Resident{};
  const Tenant before = std::exchange(next.tenant, std::move(tenant));
  KnownStream& stream = next.tenant.stream;
  if (found != residents_.end() && !new_stream) stream = before.stream;
  // Until it has connected, a running camera is taken to send what it did, and so keeps its share.
  if (!stream.profile && !next.parked) stream.profile = before.stream.profile;
  if (next.tenant.spec.source != before.spec.source || next.tenant.spec.decoder != before.spec.decoder) {
    next.open.reset();
  } else if (before.stream.seen && !next.parked) {
    stream = before.stream;  // the gate will not be asked again, so a declaration could not be checked
  }
  next.able = able_stations(next.tenant);
  next.unsaved = stream.seen;

  const Applicant applicant = applicant_of(next);
  const Offer offer = ledger_.offer(applicant);
  if (!offer.booking && !next.parked && !next.tenant.waits) refuse(applicant.id, offer);
  if (!commit()) return;
  const std::lock_guard lock(mutex_);
  settle(residents_[applicant.id] = next, applicant, offer);
}

void Dispatcher::move(const std::string& id, std::optional<int> station, bool force, const Commit& commit) {
  const std::lock_guard changing(change_mutex_);
  Resident& resident = residents_.at(id);
  const int present = resident.parked ? -1 : resident.station;
  if (station == present) return;
  Applicant applicant = applicant_of(resident);
  Applicant moving = applicant;
  moving.forced = force;
  for (int i = 0; i < std::ssize(stations_); ++i) {
    if (i == present || station.value_or(i) != i) moving.claims[i].reset();
  }
  if (std::ranges::none_of(moving.claims, [](const auto& claim) { return claim.has_value(); })) {
    const auto pin = resident.tenant.pin;
    throw Error(
        ErrorCode::failed_precondition,
        pin ? fmt::format("camera {} is pinned to {}; change or clear its device instead", id,
                          stations_.at(*pin)->id())
            : fmt::format("{} can run camera {}", station ? "only another device" : "no other device", id));
  }
  const Offer offer = ledger_.offer(moving);
  if (!offer.booking) refuse(id, offer);
  if (!commit()) return;
  const std::lock_guard lock(mutex_);
  applicant.forced = resident.tenant.forced = resident.tenant.forced || force;
  settle(resident, applicant, offer);
}

void Dispatcher::remove(const std::string& id, const std::string& reason) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  stations_.at(residents_.at(id).station)->engine().remove(id, reason);
  residents_.erase(id);
  ledger_.remove(id);
  // Parked cameras get the room before a newcomer can.
  follow_ledger(ledger_.advance(std::chrono::steady_clock::now()));
}

Drained Dispatcher::drain(int station) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  ledger_.set_draining(station, true);
  const auto moved = ledger_.evacuate();
  Drained drained;
  std::ranges::copy_if(moved, std::back_inserter(drained.moved),
                       [&](const auto& id) { return residents_.at(id).station == station; });
  follow_ledger(moved);
  for (const auto& [id, resident] : residents_) {
    if (resident.station == station && !resident.parked) drained.remaining.push_back(id);
  }
  return drained;
}

void Dispatcher::undrain(int station) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  ledger_.set_draining(station, false);
}

bool Dispatcher::draining(int station) const {
  const std::lock_guard lock(mutex_);
  return ledger_.draining(station);
}

DecoderChoice Dispatcher::admit(const StreamRequest& request) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  if (closed_ || !request.current()) return request.decoder;
  Resident& resident = residents_.at(request.camera);
  const auto learned = resident.tenant.stream.learned();
  const bool unexpected = resident.tenant.stream.connect(request.stream);
  resident.unsaved = resident.unsaved || resident.tenant.stream.learned() != learned;
  if (unexpected) {
    resident.open.reset();
    const Applicant applicant = applicant_of(resident);
    settle(resident, applicant, ledger_.offer(applicant));
  }
  return resident.spilled ? DecoderChoice::software : request.decoder;
}

void Dispatcher::review(Instant now) {
  const std::scoped_lock lock(change_mutex_, mutex_);
  read_allowances();
  for (const auto& station : stations_) {
    for (const CameraStatus& status : station->engine().cameras()) {
      Resident& resident = residents_.at(status.id);
      if (resident.tenant.stream.measure(status)) resident.unsaved = true;
      resident.open = resident.parked ? std::nullopt : decoding_of(status);
      const Applicant applicant = applicant_of(resident);
      if (const auto offer = ledger_.after_refusal(applicant)) {
        settle(resident, applicant, *offer);
      } else {
        ledger_.reprice(applicant);
      }
    }
  }
  follow_ledger(ledger_.evacuate());
  follow_ledger(ledger_.advance(now));
}

void Dispatcher::close() {
  const std::scoped_lock lock(change_mutex_, mutex_);
  closed_ = true;
}

std::map<std::string, std::string> Dispatcher::take_learned() {
  const std::scoped_lock lock(change_mutex_, mutex_);
  std::map<std::string, std::string> learned;
  for (auto& [id, resident] : residents_) {
    if (std::exchange(resident.unsaved, false)) learned[id] = resident.tenant.stream.learned();
  }
  return learned;
}

TenantStatus Dispatcher::status(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const Resident& resident = residents_.at(id);
  const Station& station = *stations_.at(resident.station);
  TenantStatus result{station.engine().camera(id), resident.parked ? "" : station.id(),
                      resident.tenant.stream.learned()};
  if (resident.spilled && result.status.route == DecodeRoute::software &&
      result.status.route_reason.empty()) {
    result.status.route_reason = "the driver had no decoder left for it";
  }
  return result;
}

std::future<FrameReport> Dispatcher::snapshot(const std::string& id, PictureRequest pictures) {
  const std::lock_guard lock(mutex_);
  return stations_.at(residents_.at(id).station)->engine().snapshot(id, pictures);
}

std::vector<AccessUnit> Dispatcher::history(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  return stations_.at(residents_.at(id).station)->engine().history(id);
}

std::vector<RunningCamera> Dispatcher::running(int hardware) const {
  const std::lock_guard lock(mutex_);
  std::vector<RunningCamera> cameras;
  for (const auto& station : stations_) {
    if (station->hardware() != hardware) continue;
    for (CameraStatus& status : station->engine().cameras()) {
      const Resident& resident = residents_.at(status.id);
      if (resident.parked) continue;
      if (const auto& profile = resident.tenant.stream.profile;
          profile && (!status.stream || status.stream->fps <= 0)) {
        status.stream = StreamStatus{.codec = profile->codec,
                                     .size = profile->size,
                                     .fps = profile->fps,
                                     .bits_per_second = static_cast<double>(profile->bits_per_second),
                                     .reference_frames = profile->reference_frames};
      }
      const CameraSpec& spec = resident.tenant.spec;
      cameras.push_back({std::move(status), spec.analysis,
                         resident.spilled ? DecoderChoice::software : spec.decoder, spec.history});
    }
  }
  return cameras;
}

}  // namespace ocelli
