#include "tensorflow/core/distributed/peers.h"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <thread>
#include <utility>

#include "tensorflow/core/distributed/leases.h"
#include "tensorflow/core/distributed/messages.h"
#include "tensorflow/core/distributed/monitor.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf::cluster {
namespace {

constexpr double kStartSeconds = 30;

void CheckForCtrlC() { CheckInterrupt({}); }

struct Answer {
  Monitor monitor;
  bool has_come = false;
  std::string reply;
  std::optional<Error> error;
  bool is_unreachable = false;
};

// Calls a method that takes Nothing, and waits for it.
std::shared_ptr<Answer> Ask(Channel& channel, const char* method, FunctionRef<void()> check) {
  const auto answer = std::make_shared<Answer>();
  const Channel::Cancel cancel = channel.Start(method, "", 0, [answer](const Outcome& outcome) {
    answer->reply = outcome.reply;
    answer->error = outcome.error;
    answer->is_unreachable = outcome.is_unreachable;
    answer->monitor.Change([&] { answer->has_come = true; });
  });
  try {
    answer->monitor.Wait([&] { return answer->has_come; }, check);
  } catch (const Error&) {
    cancel();
    throw;
  }
  return answer;
}

std::chrono::duration<double> TimeToStart() {
  const char* setting = std::getenv("TF_CLUSTER_START_SECONDS");
  if (setting == nullptr || *setting == 0) return std::chrono::duration<double>(kStartSeconds);
  char* end = nullptr;
  const double seconds = std::strtod(setting, &end);
  Require(*end == 0 && seconds >= 0, "TF_CLUSTER_START_SECONDS must be a number, not '", setting,
          "'");
  return std::chrono::duration<double>(seconds);
}

// Asks a server who it is, and gives it time to start.
Description Describe(Channel& channel, const std::string& address, FunctionRef<void()> check) {
  const auto start = std::chrono::steady_clock::now();
  const auto patience = TimeToStart();
  std::shared_ptr<Answer> answer = Ask(channel, "Describe", check);
  while (answer->is_unreachable && std::chrono::steady_clock::now() - start < patience) {
    {
      const Waiting waiting;
      std::this_thread::sleep_for(Monitor::kPoll);
    }
    answer = Ask(channel, "Describe", check);
  }
  if (answer->error) throw *answer->error;
  const Description description = Description::Parse(answer->reply);
  if (description.version != kProtocolVersion) {
    Fail(Code::kFailedPrecondition, "The server at ", address, " speaks version ",
         description.version, " of the protocol, not ", kProtocolVersion,
         ". Install the same release on all tasks.");
  }
  return description;
}

bool Fits(const std::string& task, const std::string& filter) {
  const DeviceName name = DeviceName::Parse(task), both = DeviceName::Parse(filter).Within(name);
  return both.job == name.job && both.replica == name.replica && both.task == name.task;
}

}  // namespace

Peers::Peers(Dial dial, std::string task, Addresses addresses, bool overrules)
    : dial_(std::move(dial)),
      task_(std::move(task)),
      id_(NewId()),
      addresses_(std::move(addresses)),
      overrules_(overrules) {}

std::pair<std::shared_ptr<Peers>, std::string> Peers::Through(
    const Dial& dial, const std::string& address, const std::vector<std::string>& filters) {
  const auto check = [] { CheckForCtrlC(); };
  auto [version, task, addresses] = Describe(*dial(address, "the server"), address, check);
  std::string job = "localhost";
  const auto is_of_job = [&](const auto& entry) { return Fits(entry.first, "/job:" + job); };
  while (std::ranges::any_of(addresses, is_of_job)) job += "_client";
  std::erase_if(addresses, [&](const auto& entry) {
    const auto fits = [&](const std::string& filter) { return Fits(entry.first, filter); };
    return !filters.empty() && std::ranges::none_of(filters, fits);
  });
  addresses[task] = address;
  const auto peers = std::make_shared<Peers>(dial, TaskName(job, 0), std::move(addresses));
  peers->Meet(task, check);
  return {peers, task};
}

std::vector<std::string> Peers::others() const {
  std::vector<std::string> names;
  for (const auto& [name, address] : addresses_) {
    if (name != task_) names.push_back(name);
  }
  return names;
}

std::shared_ptr<Channel> Peers::ChannelTo(const std::string& task) {
  Require(task != task_ && addresses_.contains(task), task_, " knows no ", task,
          ". Give all tasks the same ClusterSpec.");
  {
    const std::lock_guard lock(mutex_);
    if (const auto found = channels_.find(task); found != channels_.end()) return found->second;
  }
  const std::shared_ptr<Channel> made = dial_(addresses_.at(task), task);
  const std::lock_guard lock(mutex_);
  return channels_.try_emplace(task, made).first->second;
}

void Peers::Meet(const std::string& task, FunctionRef<void()> check) {
  {
    const std::lock_guard lock(mutex_);
    if (needs_role_.contains(task)) return;
  }
  const std::shared_ptr<Channel> channel = ChannelTo(task);
  const Description found = Describe(*channel, addresses_.at(task), check);
  // A server that is a cluster by itself knows no other task, and takes any name.
  const bool is_alone = found.addresses.size() == 1;
  Require(is_alone || found.task == task, "The server at ", addresses_.at(task), " is ", found.task,
          ", not ", task, ". Give all tasks the same ClusterSpec.");
  const bool is_out_of_place = is_alone && (found.task != task || addresses_.size() > 1);
  {
    const std::lock_guard lock(mutex_);
    needs_role_[task] = overrules_ || is_out_of_place;
  }
  KeepLeasesOf(shared_from_this());
}

std::vector<std::string> Peers::met() const {
  const std::lock_guard lock(mutex_);
  std::vector<std::string> names;
  for (const auto& [name, needs_role] : needs_role_) names.push_back(name);
  return names;
}

bool Peers::NeedsRole(const std::string& task) const {
  const std::lock_guard lock(mutex_);
  return needs_role_.at(task);
}

bool Peers::IsAlive(const std::string& task) {
  return task == task_ || !Ask(*ChannelTo(task), "Describe", [] { CheckForCtrlC(); })->error;
}

void Peers::ResetAll() {
  const auto check = [] { CheckForCtrlC(); };
  for (const std::string& task : others()) {
    Meet(task, check);
    if (const auto answer = Ask(*ChannelTo(task), "Reset", check); answer->error)
      throw *answer->error;
  }
}

}  // namespace tf::cluster
