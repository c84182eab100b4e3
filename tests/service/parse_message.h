#pragma once

#include <google/protobuf/text_format.h>

#include <stdexcept>
#include <string>

namespace ocelli::testing {

// Becomes whichever message is wanted, read from Protobuf's text form.
struct Text {
  std::string text;

  template <typename Message>
    requires std::is_base_of_v<google::protobuf::Message, Message>
  operator Message() const {
    Message message;
    if (!google::protobuf::TextFormat::ParseFromString(text, &message)) throw std::invalid_argument(text);
    return message;
  }
};

}  // namespace ocelli::testing
