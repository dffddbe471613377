#include "tensorflow/core/platform/long_work.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>
#include <utility>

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
  while (active > (depth > 0 ? 1 : 0)) usleep(100);
}

void Reopen() {
  if (!is_exiting) entrance.unlock();
}

// OpenBLAS frees its buffers at exit, even under a running product. Registering at first use, not
// at load time, makes our exit handler run before that.
void RegisterHandlers() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] {
    pthread_atfork(CloseAndWait, Reopen, Reopen);
    std::atexit([] {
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
