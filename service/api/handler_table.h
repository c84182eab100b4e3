#pragma once

#include <map>

#include "service/api/api.h"
#include "vision/error.h"

namespace ocelli {

// An Api that answers each call with the member function that takes its type of request. Once it is
// constructed, any thread may call it.
class HandlerTable : public Api {
 public:
  HandlerTable() = default;
  HandlerTable(const HandlerTable&) = delete;
  HandlerTable& operator=(const HandlerTable&) = delete;

  bool handles(const Method& method) const { return handlers_.contains(method.input_type()); }

  void invoke(const Message& request, const ReplyStream<Message>& replies) override {
    const auto found = handlers_.find(request.GetDescriptor());
    if (found == handlers_.end()) {
      throw Error(ErrorCode::unsupported, "this service does not answer " + method_of(request).name());
    }
    found->second(request, replies);
  }

 protected:
  // Takes member functions of the derived class, each in one of the three forms below.
  template <typename... Members>
  void add_handlers(Members... members) {
    (add(members), ...);
  }

 private:
  using Replies = const ReplyStream<Message>&;

  template <typename Self, typename Request, typename Reply>
  void add(Reply (Self::*member)(const Request&)) {
    handlers_[Request::descriptor()] = [self = static_cast<Self*>(this), member](const Message& request,
                                                                                 Replies replies) {
      replies.send((self->*member)(dynamic_cast<const Request&>(request)));
    };
  }

  // A call that may take long.
  template <typename Self, typename Request, typename Reply>
  void add(Reply (Self::*member)(const Request&, const Cancelled&)) {
    handlers_[Request::descriptor()] = [self = static_cast<Self*>(this), member](const Message& request,
                                                                                 Replies replies) {
      replies.send((self->*member)(dynamic_cast<const Request&>(request), replies.gone));
    };
  }

  template <typename Self, typename Request, typename Reply>
  void add(void (Self::*member)(const Request&, const ReplyStream<Reply>&)) {
    handlers_[Request::descriptor()] = [self = static_cast<Self*>(this), member](const Message& request,
                                                                                 Replies replies) {
      (self->*member)(dynamic_cast<const Request&>(request),
                      {replies.send, replies.gone, replies.subscribed});
    };
  }

  std::map<const google::protobuf::Descriptor*, std::function<void(const Message&, Replies)>> handlers_;
};

}  // namespace ocelli
