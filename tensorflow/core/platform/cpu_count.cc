#include "tensorflow/core/platform/cpu_count.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "tensorflow/core/platform/os.h"

namespace tf {
namespace {

std::string ReadSmallFile(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return "";
  std::string text(16384, '\0');
  text.resize(std::fread(text.data(), 1, text.size(), file));
  std::fclose(file);
  return text;
}

// Combines two limits, of which 0 means none.
int Tighter(int a, int b) { return a == 0 || b == 0 ? a + b : std::min(a, b); }

int QuotaOfFolder(const std::string& folder) {
  std::string text = ReadSmallFile(folder + "/cpu.max");
  if (text.empty()) {
    text = ReadSmallFile(folder + "/cpu.cfs_quota_us") + " " +
           ReadSmallFile(folder + "/cpu.cfs_period_us");
  }
  // Without a limit, v2 says "max" and v1 says -1.
  char* rest = nullptr;
  const long long quota = std::strtoll(text.c_str(), &rest, 10);
  const long long period = std::strtoll(rest, nullptr, 10);
  if (quota <= 0 || period <= 0) return 0;
  return static_cast<int>(std::min((quota - 1) / period + 1, 1LL << 20));
}

int QuotaOfGroup(const std::string& mount, std::string group) {
  int quota = QuotaOfFolder(mount);
  for (; group.size() > 1 && group[0] == '/'; group.resize(group.rfind('/'))) {
    quota = Tighter(quota, QuotaOfFolder(mount + group));
  }
  return quota;
}

}  // namespace

int CgroupCpuQuota(const std::string& root) {
  const std::string text = ReadSmallFile(root + "/proc/self/cgroup");
  int quota = 0;
  // Each line is ID:CONTROLLERS:PATH; see cgroups(7).
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    const std::string line = text.substr(start, end - start);
    const size_t first = line.find(':');
    const size_t second = line.find(':', first + 1);
    if (second == std::string::npos) continue;
    const std::string controllers = line.substr(first + 1, second - first - 1);
    if (controllers.empty() || ("," + controllers + ",").find(",cpu,") != std::string::npos) {
      const std::string mount = root + "/sys/fs/cgroup" + (controllers.empty() ? "" : "/cpu");
      quota = Tighter(quota, QuotaOfGroup(mount, line.substr(second + 1)));
    }
  }
  return quota;
}

int UsableCpuCount() {
#ifdef __linux__
  return std::max(1, Tighter(os::AllowedCpuCount(), CgroupCpuQuota("")));
#else
  return std::max(1, os::AllowedCpuCount());
#endif
}

}  // namespace tf
