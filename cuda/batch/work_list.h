#pragma once

#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "cuda/kernels/work.h"

namespace ocelli::cuda {

// Lays tables end to end in pinned memory, and tells where each will be once that is copied to the device.
class TableWriter {
 public:
  static constexpr std::size_t alignment = 16;

  TableWriter(std::byte* host, const std::byte* device) : host_(host), device_(device) {}

  template <typename T>
  const T* write(const std::vector<T>& table) {
    const auto* on_device = reinterpret_cast<const T*>(device_ + bytes_);
    std::memcpy(host_ + bytes_, table.data(), table.size() * sizeof(T));
    bytes_ += round_up(table.size() * sizeof(T), alignment);
    return on_device;
  }
  std::size_t bytes() const { return bytes_; }

 private:
  std::byte* host_;
  const std::byte* device_;
  std::size_t bytes_ = 0;
};

// Collects one launch's tasks on the host. It keeps its memory from batch to batch.
template <typename Task>
class WorkList {
 public:
  void add(const Task& task) {
    tasks_.push_back(task);
    first_unit_.push_back(first_unit_.back() + task.units());
  }

  // Empties the list into the writer; work() then describes it.
  void seal(TableWriter& writer) {
    work_ = {};
    if (tasks_.empty()) return;
    work_ = {writer.write(tasks_), writer.write(first_unit_), static_cast<int>(tasks_.size()),
             first_unit_.back()};
    tasks_.clear();
    first_unit_.resize(1);
  }

  const Work<Task>& work() const { return work_; }

 private:
  std::vector<Task> tasks_;
  std::vector<int> first_unit_{0};
  Work<Task> work_;
};

// The lists of all launches, which share one block of tables.
class WorkLists {
 public:
  // A list that lives as long as this, and to which a frame adds at most so many tasks.
  template <typename Task>
  WorkList<Task>& make(std::size_t tasks_per_frame = 1) {
    const auto list = std::make_shared<WorkList<Task>>();
    seals_.emplace_back([list](TableWriter& writer) { list->seal(writer); });
    frame_bytes_ += tasks_per_frame * (sizeof(Task) + sizeof(int));
    return *list;
  }

  // The most that seal() writes. A list has two padded tables, and the second ends with a total.
  std::size_t table_bytes(std::size_t frames) const {
    return frames * frame_bytes_ + seals_.size() * (2 * TableWriter::alignment + sizeof(int));
  }
  void seal(TableWriter& writer) {
    for (const auto& seal_list : seals_) seal_list(writer);
  }

 private:
  std::vector<std::function<void(TableWriter&)>> seals_;
  std::size_t frame_bytes_ = 0;
};

}  // namespace ocelli::cuda
