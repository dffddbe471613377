#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <initializer_list>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "tensorflow/core/platform/cpu_count.h"
#include "tensorflow/core/platform/crc32c.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {
namespace {

int QuotaOf(std::initializer_list<std::pair<const char*, const char*>> files) {
  const std::filesystem::path root = testing::TempDir() + "/root";
  std::filesystem::remove_all(root);
  for (const auto& [path, text] : files) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text;
  }
  return CgroupCpuQuota(root);
}

TEST(CgroupCpuQuota, TakesTheTightestAncestorAndRoundsUp) {
  EXPECT_EQ(QuotaOf({{"proc/self/cgroup", "0::/a/b\n"},
                     {"sys/fs/cgroup/cpu.max", "800000 100000\n"},
                     {"sys/fs/cgroup/a/cpu.max", "250000 100000\n"},
                     {"sys/fs/cgroup/a/b/cpu.max", "max 100000\n"}}),
            3);
}

TEST(CgroupCpuQuota, ReadsVersionOneInAContainer) {
  EXPECT_EQ(QuotaOf({{"proc/self/cgroup", "5:cpuset:/\n4:cpu,cpuacct:/docker/abc\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            1);
}

TEST(CgroupCpuQuota, IsZeroWithoutALimit) {
  EXPECT_EQ(QuotaOf({}), 0);
  EXPECT_EQ(QuotaOf({{"proc/self/cgroup", "junk\n4:cpu:/\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"},
                     {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n"}}),
            0);
}

TEST(ParallelFor, VisitsEachIndexOnceEvenWhenNested) {
  for (const int64_t count : {0, 1, 7, 64, 101}) {
    std::vector<int> visits(count * count);
    ParallelFor(count, 3, [&](int64_t top, int64_t bottom) {
      EXPECT_TRUE(bottom - top >= 3 || count < 3);
      for (int64_t row = top; row < bottom; ++row) {
        ParallelFor(count, 1, [&](int64_t begin, int64_t end) {
          for (int64_t i = begin; i < end; ++i) ++visits[row * count + i];
        });
      }
    });
    EXPECT_EQ(visits, std::vector<int>(count * count, 1));
  }
}

TEST(ParallelFor, UsesTheWholeBudgetAtOnce) {
  ASSERT_EQ(ThreadBudget(), 4) << "the test's target sets TF_NUM_INTRAOP_THREADS";
  std::atomic<int> arrived{0};
  ParallelFor(4, 1, [&](int64_t, int64_t) {
    for (++arrived; arrived < 4;) std::this_thread::yield();
  });
  EXPECT_THROW(SetThreadBudget(2), Error);
}

TEST(ParallelFor, RethrowsAfterAllShardsHaveEnded) {
  std::atomic<int64_t> done{0};
  const auto body = [&](int64_t begin, int64_t end) {
    done += end - begin;
    Require(begin == 0, "shard at ", begin);
  };
  EXPECT_THROW(ParallelFor(100, 1, body), Error);
  EXPECT_EQ(done, 100);
}

TEST(Crc32c, GivesTheCheckValueAndIsTheSameOnEveryCpu) {
  EXPECT_EQ(Crc32c("123456789"), 0xe3069283);
  std::string bytes;
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(Crc32c(bytes), PortableCrc32c(bytes));
    bytes += static_cast<char>(i * 37);
  }
}

}  // namespace
}  // namespace tf
