#include "tensorflow/core/platform/long_work.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

namespace tf {
namespace {

void* (*before_hook)() = nullptr;
void (*after_hook)(void*) = nullptr;

std::mutex entrance;
std::atomic<int> active{0};

thread_local bool is_exiting = false;

void CloseAndWait() {
  if (is_exiting) return;
  entrance.lock();
  while (active != 0) usleep(100);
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

}  // namespace

void SetLongWorkHooks(void* (*before)(), void (*after)(void*)) {
  before_hook = before;
  after_hook = after;
}

LongWork::LongWork() {
  RegisterHandlers();
  if (before_hook != nullptr) hook_state_ = before_hook();
  std::unique_lock lock(entrance, std::defer_lock);
  if (!is_exiting) lock.lock();
  ++active;
}

LongWork::~LongWork() {
  --active;
  if (after_hook != nullptr) after_hook(hook_state_);
}

}  // namespace tf
