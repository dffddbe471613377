// The other tasks of a cluster, as one task sees them.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_PEERS_H_
#define TENSORFLOW_CORE_DISTRIBUTED_PEERS_H_

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tensorflow/core/distributed/addresses.h"
#include "tensorflow/core/distributed/channel.h"
#include "tensorflow/core/platform/function_ref.h"

namespace tf::cluster {

// Thread-safe.
class Peers : public std::enable_shared_from_this<Peers> {
 public:
  // `task` is this process, whose own address may be left out. With `overrules`, the other tasks
  // are told to go by these addresses, and not by those that they were started with.
  Peers(Dial dial, std::string task, Addresses addresses, bool overrules = false);

  // For a session: asks the server at `address` for its cluster, of which it keeps the tasks that
  // fit one of the `filters`, if there are any. Also returns the server's task.
  static std::pair<std::shared_ptr<Peers>, std::string> Through(
      const Dial& dial, const std::string& address, const std::vector<std::string>& filters);

  const std::string& task() const { return task_; }
  const std::string& id() const { return id_; }
  const Addresses& addresses() const { return addresses_; }
  std::vector<std::string> others() const;

  // Fails if there is no such task.
  std::shared_ptr<Channel> ChannelTo(const std::string& task);

  // The first time, waits for the task to start, and checks that it is the one at its address.
  // `check` may throw to end the wait.
  void Meet(const std::string& task, FunctionRef<void()> check);
  std::vector<std::string> met() const;
  // Whether a task that was met must be told its name and its cluster with each request.
  bool NeedsRole(const std::string& task) const;

  bool IsAlive(const std::string& task);
  // Has every task forget the variables of sessions.
  void ResetAll();

 private:
  const Dial dial_;
  const std::string task_, id_;
  const Addresses addresses_;
  const bool overrules_;
  mutable std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Channel>> channels_;
  std::map<std::string, bool> needs_role_;  // Of those that were met.
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_PEERS_H_
