#ifndef TENSORFLOW_CORE_PLATFORM_CPU_COUNT_H_
#define TENSORFLOW_CORE_PLATFORM_CPU_COUNT_H_

#include <string>

namespace tf {

// The CPUs that this process can keep busy: its affinity mask, capped by its cgroup's quota.
int UsableCpuCount();

// The tightest CPU quota on this process's cgroup (v1 or v2) and its ancestors, rounded up, or 0
// if there is none. `root` is put before /proc and /sys.
int CgroupCpuQuota(const std::string& root);

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_CPU_COUNT_H_
