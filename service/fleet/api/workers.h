#pragma once

#include <map>
#include <vector>

#include "service/api/api.h"
#include "service/transport/grpc/calls.h"

namespace ocelli::fleet {

struct Peer {
  std::string run;      // differs at every start
  bool answers = true;  // as far as is known; one that does not is tried again in the background
  bool stopped = false;
};

// A controller's way to its workers. Any thread may call it.
class Workers {
 public:
  using Roster = std::map<std::string, Peer>;

  virtual ~Workers() = default;

  // Every worker that has a Lease, by name.
  virtual Roster roster() = 0;
  // To workers by name. A call to one that does not answer ends with `unavailable`.
  virtual std::unique_ptr<Calls> calls() = 0;
};

Error no_answer(const std::string& worker);

// The ends of single calls, made side by side, each with its reply. Workers that are known not to answer fail
// at once.
std::vector<Calls::Arrival> call_each(Workers& workers, const std::map<std::string, const Message*>& requests,
                                      Seconds limit);

// One that is known not to answer gets a short chance. Throws its failure.
void call_one(Workers& workers, const std::string& worker, const Message& request, Message& reply,
              Seconds limit);

// Gives each reply of a stream, serialised, to `replies`, whose pace holds the worker back. A worker that is
// silent for `patience` has failed; with none, it may be for as long as it counts as answering.
void stream_one(Workers& workers, const std::string& worker, const Message& request,
                const ReplyStream<std::string>& replies, Seconds patience);

// Both by worker.
template <typename Reply>
struct Answers {
  std::map<std::string, Reply> replies;
  std::map<std::string, Error> failures;
};

template <typename Reply, typename Request>
Answers<Reply> ask_each(Workers& workers, const std::map<std::string, Request>& requests, Seconds limit) {
  std::map<std::string, const Message*> messages;
  for (const auto& [worker, request] : requests) messages.emplace(worker, &request);
  Answers<Reply> answers;
  for (const auto& end : call_each(workers, messages, limit)) {
    if (Reply reply; !end.failure && reply.ParseFromString(end.reply)) {
      answers.replies[end.server] = std::move(reply);
    } else {
      answers.failures.emplace(end.server, end.failure.value_or(no_answer(end.server)));
    }
  }
  return answers;
}

// Of every worker that has not stopped.
template <typename Reply, typename Request>
Answers<Reply> ask_all(Workers& workers, const Request& request, Seconds limit) {
  std::map<std::string, Request> requests;
  for (const auto& [worker, peer] : workers.roster()) {
    if (!peer.stopped) requests[worker] = request;
  }
  return ask_each<Reply>(workers, requests, limit);
}

}  // namespace ocelli::fleet
