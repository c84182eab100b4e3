#pragma once

#include <functional>
#include <mutex>

#include "pipeline/base/periodic_task.h"
#include "service/fleet/worker_record.h"

namespace ocelli::fleet {

// Whether a controller would place cameras differently. Measurements drift all the time.
bool differs_materially(const Machine& published, const Machine& measured);

// Holds a worker's Lease. One thread only renews it; another measures the machine and reads the node's
// labels, so that neither can delay a renewal. Any thread may call it.
class LeaseHolder {
 public:
  // `joined` is called when the Lease has first been published.
  LeaseHolder(kube::Client& client, WorkerRecord record, std::function<Machine()> measure,
              std::function<void()> joined);

  // These do not wait for Kubernetes. After mark_stopped(), the destructor does, for a few seconds. A
  // worker that stops without having drained has failed.
  void mark_draining();
  void mark_stopped();

 private:
  void renew();
  void take_back(const WorkerRecord& own);
  void write(kube::Json lease);
  void measure_node();
  void read_labels();

  kube::Client& client_;
  const std::function<Machine()> measure_;
  const std::string lease_;
  const std::string node_;
  std::function<void()> joined_;  // only for `renewals_`, as are the next two
  std::string version_;           // of the Lease
  std::string rival_;             // the run of the last worker that was found to have the same name
  Instant labels_due_;            // only for `measurements_`, as is the next
  int refusals_ = 0;              // of the node's labels

  std::mutex mutex_;  // for the next two
  WorkerRecord record_;
  // Without its labels, a restarted worker would lose the cameras that select its node.
  bool labelled_ = false;

  PeriodicTask renewals_;
  PeriodicTask measurements_;
};

}  // namespace ocelli::fleet
