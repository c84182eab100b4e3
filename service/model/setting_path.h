#pragma once

#include <string>
#include <string_view>

#include "vision/settings.h"

namespace ocelli {

// Runs `check`, and moves the path of any InvalidSetting that it throws under `parent`.
template <typename Check>
auto within(const std::string& parent, Check check) {
  try {
    return check();
  } catch (const InvalidSetting& error) {
    const auto problem = std::string_view(error.what()).substr(error.path().size() + 1);
    throw InvalidSetting(parent + "." + error.path(), std::string(problem));
  }
}

// Gives an Error that knows nothing of settings the path of the one that caused it.
template <typename Check>
auto as_setting(const std::string& path, Check check) {
  try {
    return check();
  } catch (const Error& error) {
    throw InvalidSetting(path, std::string("is wrong: ") + error.what());
  }
}

}  // namespace ocelli
