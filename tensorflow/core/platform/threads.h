// The process's one thread pool. The executor, the kernels and BLAS all draw on it.

#ifndef TENSORFLOW_CORE_PLATFORM_THREADS_H_
#define TENSORFLOW_CORE_PLATFORM_THREADS_H_

#include <atomic>
#include <cstdint>
#include <memory>

#include "tensorflow/core/platform/function_ref.h"

namespace tf {

// How many threads work at once, counting the caller: the number given to SetThreadBudget, else
// TF_NUM_INTRAOP_THREADS, else the usable CPUs. The first call fixes it.
int ThreadBudget();

// Chooses the budget; 0 means the default. Fails if it is already fixed at another value.
void SetThreadBudget(int threads);

// The number last given to SetThreadBudget, or 0.
int RequestedThreadBudget();

// Calls `body(begin, end)` on ranges that partition [0, count), each at least `grain` long, and
// returns when all are done. Calls may nest. The first exception from `body` is rethrown.
void ParallelFor(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body);

class Task {
 public:
  virtual ~Task() = default;
  virtual void Run() noexcept = 0;
};

// Has `task` run by a worker, or by a thread that is in HelpUntil.
void Schedule(std::shared_ptr<Task> task);

// Runs scheduled tasks until `pending` is zero. Whoever makes it so must then call WakeHelpers.
// Given a number of milliseconds, it returns after one task, or after so long with none.
// The caller must hold no lock, since it may run anybody's task.
void HelpUntilZero(const std::atomic<int>& pending, int idle_ms = -1);
void WakeHelpers();

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_THREADS_H_
