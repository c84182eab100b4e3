#pragma once

#include <google/protobuf/message.h>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vision/error.h"
#include "vision/time.h"

namespace ocelli::fleet {

// Calls under way, at most one to each worker. They take no thread, and advance only within next(), so a
// caller that falls behind holds the workers back and buffers nothing. One thread uses it.
class Calls {
 public:
  struct Arrival {
    enum class Kind { opened, reply, end };  // only a stream is opened

    std::string worker;
    Kind kind = Kind::end;
    std::string reply;             // serialised
    std::optional<Error> failure;  // of an end; `unavailable` for a worker that does not answer
  };

  virtual ~Calls() = default;

  // `method` is a name such as GetCamera. A limit of zero is none. It cancels the worker's earlier call.
  virtual void start(const std::string& worker, std::string_view method,
                     const google::protobuf::Message& request, Seconds limit) = 0;
  // Nothing more arrives of it.
  virtual void cancel(const std::string& worker) = 0;
  virtual std::optional<Arrival> next(Seconds limit) = 0;
};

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
  virtual std::unique_ptr<Calls> calls() = 0;
};

Error no_answer(const std::string& worker);

// The ends of single calls, made side by side, each with its reply. Workers that are known not to answer fail
// at once.
std::vector<Calls::Arrival> call_each(Workers& workers, std::string_view method,
                                      const std::map<std::string, const google::protobuf::Message*>& requests,
                                      Seconds limit);

// One that is known not to answer gets a short chance. Throws its failure.
void call_one(Workers& workers, const std::string& worker, std::string_view method,
              const google::protobuf::Message& request, google::protobuf::Message& reply, Seconds limit);

// Both by worker.
template <typename Reply>
struct Answers {
  std::map<std::string, Reply> replies;
  std::map<std::string, Error> failures;
};

template <typename Reply, typename Request>
Answers<Reply> ask_each(Workers& workers, std::string_view method,
                        const std::map<std::string, Request>& requests, Seconds limit) {
  std::map<std::string, const google::protobuf::Message*> messages;
  for (const auto& [worker, request] : requests) messages.emplace(worker, &request);
  Answers<Reply> answers;
  for (const auto& end : call_each(workers, method, messages, limit)) {
    if (Reply reply; !end.failure && reply.ParseFromString(end.reply)) {
      answers.replies[end.worker] = std::move(reply);
    } else {
      answers.failures.emplace(end.worker, end.failure.value_or(no_answer(end.worker)));
    }
  }
  return answers;
}

// Of every worker that has not stopped.
template <typename Reply, typename Request>
Answers<Reply> ask_all(Workers& workers, std::string_view method, const Request& request, Seconds limit) {
  std::map<std::string, Request> requests;
  for (const auto& [worker, peer] : workers.roster()) {
    if (!peer.stopped) requests[worker] = request;
  }
  return ask_each<Reply>(workers, method, requests, limit);
}

}  // namespace ocelli::fleet
