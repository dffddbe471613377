#include "tensorflow/core/platform/threads.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <deque>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>

#include "tensorflow/core/platform/cpu_count.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/os.h"

namespace tf {
namespace {

constexpr int kMaxThreads = 256;

// Waking a sleeping thread costs about this long, and in a training step more work follows soon.
constexpr std::chrono::microseconds kSpinTime{50};

bool SpinUntil(FunctionRef<bool()> done) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::yield();
  }
  return true;
}

// Never destroyed: its workers live as long as the process.
class Pool {
 public:
  void StartWorkers(int count) {
    // Workers inherit this thread's mode, and they also run Python code.
    const os::SubnormalScope exact(false);
    try {
      os::StartBackgroundThreads([&] {
        for (int i = 0; i < count; ++i) std::thread([this] { WorkUntilZero(forever_); }).detach();
      });
    } catch (const std::system_error&) {
      // At a limit on threads, fewer workers do. Callers run whatever no worker takes.
    }
  }

  void Push(std::shared_ptr<Task> task) {
    {
      std::lock_guard lock(mutex_);
      tasks_.push_back(std::move(task));
      ++queued_;
    }
    changed_.notify_one();
  }

  void WorkUntilZero(const std::atomic<int>& pending, int idle_ms = -1) {
    const auto ready = [&] { return queued_ > 0 || pending == 0; };
    while (pending != 0) {
      SpinUntil(ready);
      std::unique_lock lock(mutex_);
      if (idle_ms < 0) {
        changed_.wait(lock, ready);
      } else if (!changed_.wait_for(lock, std::chrono::milliseconds(idle_ms), ready)) {
        return;
      }
      if (tasks_.empty()) continue;
      const std::shared_ptr<Task> task = std::move(tasks_.front());
      tasks_.pop_front();
      --queued_;
      lock.unlock();
      task->Run();
      if (idle_ms >= 0) return;
    }
  }

  void WakeAll() {
    std::lock_guard lock(mutex_);
    changed_.notify_all();
  }

 private:
  const std::atomic<int> forever_{1};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<std::shared_ptr<Task>> tasks_;
  std::atomic<int> queued_{0};
};

std::atomic<int> requested_budget{0};
std::atomic<int> fixed_budget{0};
std::atomic<Pool*> current_pool{nullptr};

// The child of a fork has none of the workers, so it abandons their pool and starts another.
[[maybe_unused]] const bool has_fork_handler =
    (os::AtFork(nullptr, nullptr, [] { current_pool = nullptr; }), true);

Pool& GetPool() {
  Pool* pool = current_pool;
  if (pool != nullptr) return *pool;
  const int workers = ThreadBudget() - 1;
  auto fresh = std::make_unique<Pool>();
  if (!current_pool.compare_exchange_strong(pool, fresh.get())) return *pool;
  fresh->StartWorkers(workers);
  return *fresh.release();
}

int DefaultBudget() {
  const char* text = std::getenv("TF_NUM_INTRAOP_THREADS");
  long threads = 0;
  if (text != nullptr) {
    char* end = nullptr;
    threads = std::strtol(text, &end, 10);
    Require(*end == '\0' && threads >= 0 && threads <= kMaxThreads, "TF_NUM_INTRAOP_THREADS is '",
            text, "', but must be a number from 0 (all usable CPUs) to ", kMaxThreads);
  }
  return threads > 0 ? static_cast<int>(threads) : std::min(UsableCpuCount(), kMaxThreads);
}

// Threads claim shards one at a time. One that comes late finds none, and never touches `body`.
class Loop final : public Task {
 public:
  Loop(int64_t count, int shards, FunctionRef<void(int64_t, int64_t)> body)
      : count_(count), shards_(shards), body_(body), unfinished_(shards) {}

  void Run() noexcept override {
    const os::SubnormalScope as_the_caller(flushes_);
    for (int shard = next_++; shard < shards_; shard = next_++) {
      try {
        body_(Start(shard), Start(shard + 1));
      } catch (...) {
        std::lock_guard lock(mutex_);
        if (!error_) error_ = std::current_exception();
      }
      if (--unfinished_ == 0) {
        std::lock_guard lock(mutex_);
        finished_.notify_one();
      }
    }
  }

  // Runs no other task meanwhile, because the caller may hold a variable's lock.
  void Wait() {
    const auto done = [this] { return unfinished_ == 0; };
    if (!SpinUntil(done)) {
      std::unique_lock lock(mutex_);
      finished_.wait(lock, done);
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  int64_t Start(int64_t shard) const {
    return count_ / shards_ * shard + std::min(shard, count_ % shards_);
  }

  const int64_t count_;
  const int shards_;
  const FunctionRef<void(int64_t, int64_t)> body_;
  const bool flushes_ = os::SubnormalScope::IsFlushing();
  std::atomic<int> next_{0};
  std::atomic<int> unfinished_;
  std::mutex mutex_;
  std::condition_variable finished_;
  std::exception_ptr error_;
};

}  // namespace

int ThreadBudget() {
  int budget = fixed_budget;
  if (budget != 0) return budget;
  const int requested = requested_budget;
  fixed_budget.compare_exchange_strong(budget, requested != 0 ? requested : DefaultBudget());
  return fixed_budget;
}

void SetThreadBudget(int threads) {
  Require(threads >= 0 && threads <= kMaxThreads,
          "the number of threads must be from 0 (all usable CPUs) to ", kMaxThreads, ", not ",
          threads);
  const int budget = fixed_budget;
  if (budget != 0 && threads != budget && threads != requested_budget) {
    Fail(Code::kFailedPrecondition, "the number of threads is already fixed at ", budget,
         "; set it before running any op");
  }
  requested_budget = threads;
}

int RequestedThreadBudget() { return requested_budget; }

void ParallelFor(int64_t count, int64_t grain, FunctionRef<void(int64_t, int64_t)> body) {
  if (count <= 0) return;
  const int64_t most = count / std::max<int64_t>(grain, 1);
  const int threads = most < 2 ? 1 : ThreadBudget();
  if (threads == 1) return body(0, count);
  // A few shards for each thread even out threads that start late or run slowly.
  const int shards = static_cast<int>(std::min<int64_t>(most, 4 * threads));
  const auto loop = std::make_shared<Loop>(count, shards, body);
  try {
    for (int i = 1; i < std::min(threads, shards); ++i) Schedule(loop);
  } catch (const std::bad_alloc&) {
    // Workers may already be using `body`, so the loop has to finish, with less help.
  }
  loop->Run();
  loop->Wait();
}

void Schedule(std::shared_ptr<Task> task) { GetPool().Push(std::move(task)); }

void HelpUntilZero(const std::atomic<int>& pending, int idle_ms) {
  if (pending != 0) GetPool().WorkUntilZero(pending, idle_ms);
}

void WakeHelpers() { GetPool().WakeAll(); }

}  // namespace tf
