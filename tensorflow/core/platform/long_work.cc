#include "tensorflow/core/platform/long_work.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <mutex>

namespace tf {
namespace {

void* (*before_hook)() = nullptr;
void (*after_hook)(void*) = nullptr;

std::mutex entrance;
std::atomic<int> active{0};

void BeforeFork() {
  entrance.lock();
  while (active != 0) usleep(100);
}

void AfterFork() { entrance.unlock(); }

// Handlers that are registered later run earlier. Waiting until first use puts ours ahead of
// OpenBLAS's, which frees buffers that a running product still needs.
void RegisterForkHandlers() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, [] { pthread_atfork(BeforeFork, AfterFork, AfterFork); });
}

}  // namespace

void SetLongWorkHooks(void* (*before)(), void (*after)(void*)) {
  before_hook = before;
  after_hook = after;
}

LongWork::LongWork() {
  RegisterForkHandlers();
  if (before_hook != nullptr) hook_state_ = before_hook();
  std::lock_guard lock(entrance);
  ++active;
}

LongWork::~LongWork() {
  --active;
  if (after_hook != nullptr) after_hook(hook_state_);
}

}  // namespace tf
