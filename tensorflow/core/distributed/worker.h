// What a server does for coordinators: the service of core/protos/rpc/worker.proto.

#ifndef TENSORFLOW_CORE_DISTRIBUTED_WORKER_H_
#define TENSORFLOW_CORE_DISTRIBUTED_WORKER_H_

#include <atomic>
#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "tensorflow/core/cluster/member.h"
#include "tensorflow/core/distributed/messages.h"
#include "tensorflow/core/distributed/monitor.h"
#include "tensorflow/core/distributed/peers.h"
#include "tensorflow/core/framework/variable.h"

namespace tf::cluster {

// Thread-safe.
class Worker {
 public:
  // Applies the server's ConfigProto to the process. Fails on one that only sessions can honour.
  Worker(Dial dial, const Membership& membership);
  ~Worker();

  // Returns the reply. It may wait for other calls, so each needs a thread of its own. It gives up
  // soon after `has_gone` becomes true.
  std::string Serve(std::string_view method, std::string_view request,
                    const std::atomic<bool>& has_gone);

  // Drops the parts and variables of the clients that have not called for that long, and returns
  // how many it still holds for the others.
  int64_t EndLeases(std::chrono::seconds silence);
  // How many parts of runs it is working on.
  int64_t RunningSteps();

 private:
  class Holdings;
  class Work;
  struct Role {
    std::shared_ptr<Peers> peers;
    std::shared_ptr<Member> member;
  };
  struct Client {
    std::chrono::steady_clock::time_point last_call;
    std::shared_ptr<Holdings> holdings;
  };

  PartReply RunPart(const PartRequest& request, const std::atomic<bool>& has_gone);
  // Waits for that step to start.
  std::shared_ptr<Work> WorkOn(const std::string& step, const std::atomic<bool>& has_gone);
  Role RoleFor(const PartRequest& request);
  // Also renews the client's lease.
  std::shared_ptr<Holdings> HoldingsOf(const std::string& client);

  const Dial dial_;
  const Description description_;
  Role own_role_;

  std::mutex mutex_;  // Guards the next four.
  std::map<std::pair<std::string, Addresses>, Role> roles_;
  std::shared_ptr<VariableStore> variables_;
  std::map<std::string, Client> clients_;
  std::chrono::steady_clock::time_point last_sweep_;

  Monitor monitor_;
  std::map<std::string, std::shared_ptr<Work>> steps_;
};

}  // namespace tf::cluster

#endif  // TENSORFLOW_CORE_DISTRIBUTED_WORKER_H_
