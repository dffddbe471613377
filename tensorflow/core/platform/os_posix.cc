#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include <cstdlib>
#include <thread>

#include "tensorflow/core/platform/os.h"

namespace tf::os {

int AllowedCpuCount() {
#ifdef __linux__
  cpu_set_t mask;
  if (sched_getaffinity(0, sizeof(mask), &mask) == 0) return CPU_COUNT(&mask);
#endif
  return static_cast<int>(std::thread::hardware_concurrency());
}

void StartBackgroundThreads(FunctionRef<void()> start) {
  // New threads inherit the mask. It is the link that keeps the library loaded.
  struct Blocked {
    Blocked() {
      sigset_t all;
      sigfillset(&all);
      pthread_sigmask(SIG_SETMASK, &all, &previous);
    }
    ~Blocked() { pthread_sigmask(SIG_SETMASK, &previous, nullptr); }
    sigset_t previous;
  } blocked;
  start();
}

void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)()) {
  pthread_atfork(before, in_parent, in_child);
}

void AtExitWithThreads(void (*handler)()) { std::atexit(handler); }

}  // namespace tf::os
