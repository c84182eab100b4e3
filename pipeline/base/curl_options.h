#pragma once

#include <curl/curl.h>
#include <fmt/core.h>

#include "vision/error.h"

// Options and findings of a libcurl transfer, for HTTP clients.
namespace ocelli {

template <typename Value>
void set_option(CURL* transfer, CURLoption option, Value value) {
  if (const CURLcode code = curl_easy_setopt(transfer, option, value); code != CURLE_OK) {
    throw Error(ErrorCode::internal, fmt::format("libcurl refuses an option: {}", curl_easy_strerror(code)));
  }
}

template <typename Value>
Value info_of(CURL* transfer, CURLINFO info) {
  Value value{};
  curl_easy_getinfo(transfer, info, &value);
  return value;
}

}  // namespace ocelli
