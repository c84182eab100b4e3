#include "service/fleet/api/workers.h"

#include <algorithm>

#include "service/model/text.h"

namespace ocelli::fleet {
namespace {

constexpr Seconds short_chance{2};
constexpr Seconds look_interval{0.1};  // at whether the reader of a stream has gone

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

void stream_one(Workers& workers, const std::string& worker, const Message& request,
                const ReplyStream<std::string>& replies, Seconds patience) {
  const auto answers = [&] {
    const auto roster = workers.roster();
    return roster.contains(worker) && roster.at(worker).answers;
  };
  const auto calls = workers.calls();
  calls->start(worker, request, {});
  for (Seconds silence{}; !replies.gone();) {
    const auto arrival = calls->next(look_interval);
    silence = arrival ? Seconds(0) : silence + look_interval;
    if ((patience > Seconds(0) && silence > patience) || (silence > short_chance && !answers())) {
      throw no_answer(worker);
    }
    if (!arrival) continue;
    if (arrival->failure) throw Error(*arrival->failure);
    if (arrival->kind == Calls::Arrival::Kind::end) return;
    if (arrival->kind == Calls::Arrival::Kind::reply && !replies.send(arrival->reply)) return;
  }
}

}  // namespace ocelli::fleet
