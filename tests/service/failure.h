#pragma once

#include <gmock/gmock.h>

#include <string>

#include "vision/error.h"

namespace ocelli::testing {

// Matches a callable that throws an Error of this code, with `words` in its message.
inline auto fails_with(ErrorCode code, const std::string& words = {}) {
  return ::testing::Throws<Error>(
      ::testing::AllOf(::testing::Property(&Error::code, code),
                       ::testing::Property(&Error::what, ::testing::HasSubstr(words))));
}

}  // namespace ocelli::testing
