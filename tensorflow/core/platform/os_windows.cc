#include <windows.h>

#include <bit>

#include "tensorflow/core/platform/os.h"

namespace tf::os {

int AllowedCpuCount() {
  DWORD_PTR process = 0, system = 0;
  // The masks are zero for a process that spans several processor groups.
  if (GetProcessAffinityMask(GetCurrentProcess(), &process, &system) && process != 0) {
    return std::popcount(process);
  }
  return static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

void StartBackgroundThreads(FunctionRef<void()> start) {
  static const wchar_t kInThisModule = 0;
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     &kInThisModule, &module);
  start();
}

void AtFork(void (*)(), void (*)(), void (*)()) {}

// Windows ends all other threads before a DLL's handlers run. Waiting for one would never end.
void AtExitWithThreads(void (*)()) {}

}  // namespace tf::os
