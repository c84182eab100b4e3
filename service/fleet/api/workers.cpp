#include "service/fleet/api/workers.h"

#include <algorithm>

#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds short_chance{2};

// Every call ends by its limit.
std::vector<Calls::Arrival> await_ends(Calls& calls, std::size_t count) {
  std::map<std::string, std::string> replies;
  std::vector<Calls::Arrival> ends;
  while (ends.size() < count) {
    auto arrival = calls.next(Seconds(1));
    if (!arrival) continue;
    if (arrival->kind == Calls::Arrival::Kind::end) {
      arrival->reply = std::move(replies[arrival->server]);
      ends.push_back(std::move(*arrival));
    } else {
      replies[arrival->server] = std::move(arrival->reply);
    }
  }
  return ends;
}

}  // namespace

Error no_answer(const std::string& worker) {
  return {ErrorCode::unavailable, "worker " + printable(worker) + " does not answer"};
}

std::vector<Calls::Arrival> call_each(Workers& workers, const std::map<std::string, const Message*>& requests,
                                      Seconds limit) {
  const auto roster = workers.roster();
  const auto calls = workers.calls();
  std::vector<Calls::Arrival> ends;
  for (const auto& [worker, request] : requests) {
    if (const auto peer = roster.find(worker); peer != roster.end() && peer->second.answers) {
      calls->start(worker, *request, limit);
    } else {
      ends.push_back({.server = worker, .failure = no_answer(worker)});
    }
  }
  std::ranges::move(await_ends(*calls, requests.size() - ends.size()), std::back_inserter(ends));
  return ends;
}

void call_one(Workers& workers, const std::string& worker, const Message& request, Message& reply,
              Seconds limit) {
  const auto roster = workers.roster();
  const auto peer = roster.find(worker);
  if (peer == roster.end())
    throw Error(ErrorCode::unavailable, "the fleet has no worker " + quote(worker) + " now");
  const auto calls = workers.calls();
  calls->start(worker, request, peer->second.answers ? limit : std::min(limit, short_chance));
  const auto end = std::move(await_ends(*calls, 1).front());
  if (end.failure) throw Error(*end.failure);
  if (!reply.ParseFromString(end.reply)) throw no_answer(worker);
}

}  // namespace ocelli::fleet
