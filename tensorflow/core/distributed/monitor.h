#ifndef TENSORFLOW_CORE_DISTRIBUTED_MONITOR_H_
#define TENSORFLOW_CORE_DISTRIBUTED_MONITOR_H_

#include <chrono>
#include <condition_variable>
#include <mutex>

#include "tensorflow/core/platform/function_ref.h"
#include "tensorflow/core/platform/long_work.h"

namespace tf::cluster {

// Guards some state, and lets threads wait for a change of it. Under its lock, nothing may call a
// Channel, or drop the last reference to anything that holds one.
class Monitor {
 public:
  // How soon a wait sees a timeout, a Ctrl-C, or that its caller has gone.
  static constexpr std::chrono::milliseconds kPoll{50};

  // Runs `change` under the lock, and wakes those who wait.
  void Change(FunctionRef<void()> change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  // Returns once `is_done`, which runs under the lock and may change the state as it succeeds. In
  // between it calls `check`, which may throw.
  void Wait(FunctionRef<bool()> is_done, FunctionRef<void()> check) {
    for (;;) {
      check();
      const Waiting waiting;
      std::unique_lock lock(mutex_);
      if (changed_.wait_for(lock, kPoll, is_done)) return changed_.notify_all();
    }
  }

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_MONITOR_H_
