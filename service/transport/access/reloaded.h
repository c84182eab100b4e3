#pragma once

#include <spdlog/spdlog.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "service/transport/access/tls.h"
#include "vision/error.h"

namespace ocelli {

// A value made from files, which follows them as they change. One thread calls refresh(), and any get().
template <typename Value>
class Reloaded {
 public:
  using Files = std::vector<CredentialFile>;
  // Throws an Error if the files are bad. `current` is null the first time.
  using Make = std::function<std::shared_ptr<const Value>(const Files& files, const Value* current)>;

  // `while_bad`, unless null, is the value while the files are bad.
  Reloaded(std::vector<std::filesystem::path> paths, Make make,
           std::shared_ptr<const Value> while_bad = nullptr)
      : paths_(std::move(paths)),
        make_(std::move(make)),
        while_bad_(std::move(while_bad)),
        latest_(read()),
        tried_(latest_) {
    if (!latest_.problem.empty()) throw Error(ErrorCode::invalid_argument, latest_.problem);
    value_ = make_(latest_.files, nullptr);
  }

  std::shared_ptr<const Value> get() const {
    const std::lock_guard lock(mutex_);
    return value_;
  }

  // A change counts once two calls in a row have seen it, so a file is not taken while it is being written,
  // nor a certificate before its key. Bad files are logged once.
  void refresh() {
    const auto before = std::exchange(latest_, read());
    if (latest_ != before || latest_ == tried_) return;
    tried_ = latest_;
    try {
      if (!latest_.problem.empty()) throw Error(ErrorCode::invalid_argument, latest_.problem);
      auto value = make_(latest_.files, get().get());
      const std::lock_guard lock(mutex_);
      value_ = std::move(value);
    } catch (const Error& error) {
      spdlog::error("not reloaded, so {}: {}",
                    while_bad_ ? "nobody is admitted" : "the earlier version stays in use", error.what());
      const std::lock_guard lock(mutex_);
      if (while_bad_) value_ = while_bad_;
    }
  }

 private:
  struct Reading {
    Files files;
    std::string problem;
    bool operator==(const Reading&) const = default;
  };

  // Contents are compared, as times of change miss a swapped link or a file copied with its time.
  Reading read() const {
    Reading reading;
    try {
      for (const auto& path : paths_) reading.files.push_back(CredentialFile::read(path));
    } catch (const Error& error) {
      reading.problem = error.what();
    }
    return reading;
  }

  std::vector<std::filesystem::path> paths_;
  Make make_;
  std::shared_ptr<const Value> while_bad_;
  Reading latest_;
  Reading tried_;
  mutable std::mutex mutex_;  // guards value_
  std::shared_ptr<const Value> value_;
};

}  // namespace ocelli
