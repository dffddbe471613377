#include "tensorflow/core/platform/long_work.h"

#include <atomic>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>

#include "tensorflow/core/platform/os.h"

namespace tf {
namespace {

void* (*before_hook)() = nullptr;
void (*after_hook)(void*) = nullptr;

std::mutex entrance;
std::atomic<int> active{0};

thread_local bool is_exiting = false;
thread_local int depth = 0;

void CloseAndWait() {
  if (is_exiting) return;
  entrance.lock();
  while (active > (depth > 0 ? 1 : 0)) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void Reopen() {
  if (!is_exiting) entrance.unlock();
}

// OpenBLAS frees its buffers at exit, even under a running product. Registering at first use, not
// at load time, makes our exit handler run before that.
void RegisterHandlers() {
  static std::once_flag once;
  std::call_once(once, [] {
    os::AtFork(CloseAndWait, Reopen, Reopen);
    os::AtExitWithThreads([] {
      CloseAndWait();
      is_exiting = true;
    });
  });
}

void Enter() {
  std::unique_lock lock(entrance, std::defer_lock);
  if (!is_exiting) lock.lock();
  ++active;
}

}  // namespace

void SetLongWorkHooks(void* (*before)(), void (*after)(void*)) {
  before_hook = before;
  after_hook = after;
}

LongWork::LongWork() {
  RegisterHandlers();
  if (before_hook != nullptr) hook_state_ = before_hook();
  if (depth++ == 0) Enter();
}

LongWork::~LongWork() {
  if (--depth == 0) --active;
  if (after_hook != nullptr) after_hook(hook_state_);
}

Waiting::Waiting() : suspended_depth_(std::exchange(depth, 0)) {
  if (before_hook != nullptr) hook_state_ = before_hook();
  if (suspended_depth_ > 0) --active;
}

Waiting::~Waiting() {
  if (suspended_depth_ > 0) Enter();
  depth = suspended_depth_;
  if (after_hook != nullptr) after_hook(hook_state_);
}

}  // namespace tf
