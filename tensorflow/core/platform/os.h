// What differs between operating systems. os_posix.cc and os_windows.cc implement it.

#ifndef TENSORFLOW_CORE_PLATFORM_OS_H_
#define TENSORFLOW_CORE_PLATFORM_OS_H_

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

}  // namespace tf::os

#endif  // TENSORFLOW_CORE_PLATFORM_OS_H_
