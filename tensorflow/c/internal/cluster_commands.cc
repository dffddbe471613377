// Commands for clusters. The protocol is core/distributed's, and Python carries its bytes.

#include <atomic>

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/distributed/coordinator.h"
#include "tensorflow/core/distributed/leases.h"
#include "tensorflow/core/distributed/worker.h"

namespace tf::cluster {
namespace {

struct OpenCall {
  Channel::Done done;
};

// Of a call that a server is answering.
struct Caller {
  std::atomic<bool> has_gone = false;
};

class HostChannel final : public Channel {
 public:
  explicit HostChannel(Datum start) : start_(std::move(start)) {}

  Cancel Start(const char* method, std::string request, double timeout, Done done) override {
    const auto call = std::make_shared<OpenCall>(OpenCall{std::move(done)});
    const Datum cancel =
        start_.Call({method, Datum::Bytes(std::move(request)), timeout, Datum::Object(call)});
    return [cancel] { cancel.Call({}); };
  }

 private:
  const Datum start_;
};

// `dial(address, peer)` returns `start(method, request, timeout, call)`. That returns a function
// which cancels, and sees to it that `answer_call` or `fail_call` gets the call in the end.
Dial DialOf(const Callback& dial) {
  return [dial](const std::string& address, const std::string& peer) {
    return std::make_shared<HostChannel>(dial.Call({address, peer}));
  };
}

// It drops what the call holds at once, whenever Python may drop the call.
void EndCall(OpenCall& call, const Outcome& outcome) {
  const LongWork long_work;
  std::exchange(call.done, nullptr)(outcome);
}

std::shared_ptr<Cluster> JoinCluster(const Callback& dial, const std::string& task,
                                     const std::vector<std::tuple<std::string, std::string>>& all) {
  Addresses addresses;
  for (const auto& [name, address] : all) addresses[name] = address;
  return NewMember(std::make_shared<Peers>(DialOf(dial), task, addresses));
}

// Also returns the task of the server at `address`.
std::tuple<std::shared_ptr<Cluster>, std::string> ReachCluster(
    const Callback& dial, const std::string& address, const std::vector<std::string>& filters) {
  const LongWork long_work;
  const auto [peers, task] = Peers::Through(DialOf(dial), address, filters);
  return {NewMember(peers), task};
}

void ResetCluster(const Callback& dial, const std::string& address,
                  const std::vector<std::string>& filters) {
  const LongWork long_work;
  Peers::Through(DialOf(dial), address, filters).first->ResetAll();
}

TFI_COMMAND(split_address, "address", [](const std::string& text) {
  const auto [host, port] = Address::Parse(text);
  return std::tuple(host, port);
});
TFI_COMMAND(task_name, "job, index",
            [](const std::string& job, int64_t index) { return TaskName(job, index); });

TFI_COMMAND(answer_call, "call, reply",
            [](OpenCall& call, const Bytes& reply) { EndCall(call, {*reply}); });
TFI_COMMAND(fail_call, "call, code, message, is_unreachable",
            [](OpenCall& call, int code, const std::string& message, bool is_unreachable) {
              EndCall(call, {{}, Error(static_cast<Code>(code), message), is_unreachable});
            });

TFI_COMMAND(join_cluster, "dial, task, addresses", JoinCluster);
TFI_COMMAND(reach_cluster, "dial, address, filters", ReachCluster);
TFI_COMMAND(reset_cluster, "dial, address, filters", ResetCluster);
TFI_COMMAND(set_default_cluster, "cluster",
            [](std::shared_ptr<Cluster> cluster) { SetDefaultCluster(std::move(cluster)); });
TFI_COMMAND(leave_clusters, "", EndAllLeases);

TFI_COMMAND(worker, "dial, server_def", [](const Callback& dial, const Bytes& server_def) {
  return std::make_shared<Worker>(DialOf(dial), Membership::Parse(*server_def));
});
TFI_COMMAND(caller, "", [] { return std::make_shared<Caller>(); });
TFI_COMMAND(hang_up, "caller", [](Caller& caller) { caller.has_gone = true; });
TFI_COMMAND(serve, "worker, method, request, caller",
            [](Worker& worker, const std::string& method, const Bytes& request, Caller& caller) {
              return Bytes(worker.Serve(method, *request, caller.has_gone));
            });
TFI_COMMAND(end_leases, "worker, silent_seconds", [](Worker& worker, int64_t seconds) {
  const LongWork long_work;
  return worker.EndLeases(std::chrono::seconds(seconds));
});
TFI_COMMAND(running_steps, "worker", [](Worker& worker) { return worker.RunningSteps(); });

}  // namespace
}  // namespace tf::cluster
