// What differs between operating systems and processors. os_posix.cc, os_windows.cc and
// subnormals.cc implement it.

#ifndef TENSORFLOW_CORE_PLATFORM_OS_H_
#define TENSORFLOW_CORE_PLATFORM_OS_H_

#include <cstdint>

#include "tensorflow/core/platform/function_ref.h"

namespace tf::os {

// The CPUs on which this process may be scheduled, or 0 if that is unknown.
int AllowedCpuCount();

// Calls `start`, which starts threads that live as long as the process. They get none of its
// signals, and the library stays loaded under them.
void StartBackgroundThreads(FunctionRef<void()> start);

// Registers handlers for fork(), on a system that has it. Each may be null.
void AtFork(void (*before)(), void (*in_parent)(), void (*in_child)());

// Registers a handler for exit(), on a system where other threads still run at that time.
void AtExitWithThreads(void (*handler)());

// While it lives, it decides whether this thread's arithmetic takes subnormal numbers for zero, as
// TensorFlow's kernels do.
class SubnormalScope {
 public:
  explicit SubnormalScope(bool flush);
  ~SubnormalScope();
  SubnormalScope(const SubnormalScope&) = delete;
  SubnormalScope& operator=(const SubnormalScope&) = delete;

  static bool IsFlushing();

 private:
  const uint64_t before_;
};

}  // namespace tf::os

#endif  // TENSORFLOW_CORE_PLATFORM_OS_H_
