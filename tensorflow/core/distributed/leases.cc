#include "tensorflow/core/distributed/leases.h"

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "tensorflow/core/distributed/messages.h"
#include "tensorflow/core/platform/os.h"

namespace tf::cluster {
namespace {

using Clock = std::chrono::steady_clock;
// The holdings to release, by the connection and the task.
using Releases = std::map<std::pair<std::shared_ptr<Peers>, std::string>, std::vector<std::string>>;

constexpr auto kRenewalPeriod = kLeaseTime / 10;
constexpr std::chrono::milliseconds kGathering{50};  // Eager ops release many in a row.

void Send(const Releases& releases, bool is_leaving, double timeout_seconds) {
  for (const auto& [to, released] : releases) {
    const auto& [peers, task] = to;
    try {
      const std::string request = Renewal{peers->id(), released, is_leaving}.Serialize();
      peers->ChannelTo(task)->Start("Renew", request, timeout_seconds, [](const Outcome&) {});
    } catch (const std::exception&) {
      // A failure loses nothing for long: the lease ends by itself.
    }
  }
}

class Upkeep {
 public:
  // A forked child has neither the thread nor the connections, so it starts afresh.
  static Upkeep& OfProcess() {
    static Upkeep* upkeep = [] {
      os::AtFork(nullptr, nullptr, [] { upkeep = new Upkeep; });
      return new Upkeep;
    }();
    return *upkeep;
  }

  void Watch(const std::shared_ptr<Peers>& peers) {
    const std::lock_guard lock(mutex_);
    std::erase_if(watched_, [](const auto& each) { return each.expired(); });
    watched_.insert(peers);
    if (!std::exchange(is_running_, true))
      os::StartBackgroundThreads([this] { std::thread([this] { Run(); }).detach(); });
  }

  void Release(const std::shared_ptr<Peers>& peers, const std::string& task, std::string holding) {
    const std::lock_guard lock(mutex_);
    releases_[{peers, task}].push_back(std::move(holding));
    has_releases_.notify_one();
  }

  // Each task that was met, with nothing to release.
  Releases Everyone() {
    std::unique_lock lock(mutex_);
    const auto watched = watched_;
    lock.unlock();
    Releases all;
    for (const std::weak_ptr<Peers>& each : watched) {
      if (const std::shared_ptr<Peers> peers = each.lock()) {
        for (const std::string& task : peers->met()) all[{peers, task}];
      }
    }
    return all;
  }

 private:
  Releases TakeReleases(Clock::time_point until) {
    std::unique_lock lock(mutex_);
    has_releases_.wait_until(lock, until, [&] { return !releases_.empty(); });
    lock.unlock();
    std::this_thread::sleep_for(kGathering);
    lock.lock();
    return std::exchange(releases_, {});
  }

  [[noreturn]] void Run() {
    constexpr double kTimeoutSeconds = 10;
    for (;;) {
      const Clock::time_point due = Clock::now() + kRenewalPeriod;
      while (Clock::now() < due) Send(TakeReleases(due), false, kTimeoutSeconds);
      Send(Everyone(), false, kTimeoutSeconds);
    }
  }

  std::mutex mutex_;
  std::condition_variable has_releases_;
  std::set<std::weak_ptr<Peers>, std::owner_less<>> watched_;
  Releases releases_;
  bool is_running_ = false;
};

struct Lease {
  ~Lease() { Upkeep::OfProcess().Release(peers, task, std::move(holding)); }

  std::shared_ptr<Peers> peers;
  std::string task, holding;
};

}  // namespace

std::shared_ptr<void> NewLease(std::shared_ptr<Peers> peers, std::string task,
                               std::string holding) {
  return std::shared_ptr<Lease>(new Lease{std::move(peers), std::move(task), std::move(holding)});
}

void KeepLeasesOf(const std::shared_ptr<Peers>& peers) { Upkeep::OfProcess().Watch(peers); }

void EndAllLeases() { Send(Upkeep::OfProcess().Everyone(), true, 1); }

}  // namespace tf::cluster
