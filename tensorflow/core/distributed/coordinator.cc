#include "tensorflow/core/distributed/coordinator.h"

#include <mutex>
#include <utility>

#include "tensorflow/core/distributed/leases.h"
#include "tensorflow/core/distributed/step.h"
#include "tensorflow/core/exchange/export.h"

namespace tf::cluster {
namespace {

// The other tasks' parts of one graph.
struct Plan {
  struct RemotePart {
    std::string task, graph;
    int early_replies;
    std::string holding = NewId();
    std::shared_ptr<void> lease;  // Set once the graph has been sent.
  };

  // Returns whether this is the first run that asks.
  bool TakeLease(RemotePart& part) {
    const std::lock_guard lock(mutex);
    if (part.lease != nullptr) return false;
    part.lease = NewLease(peers, part.task, part.holding);
    return true;
  }

  std::shared_ptr<Peers> peers;
  RewriteOptions options;
  std::vector<RemotePart> parts;
  std::mutex mutex;  // Guards the leases.
};

// Each other task has a call open while it works, so the death of any ends the step.
class Coordination final : public Step {
 public:
  Coordination(std::shared_ptr<Plan> plan, const KernelSite& site)
      : Step(plan->peers, site, NewId()),
        plan_(std::move(plan)),
        named_variables_(site.variables != nullptr) {
    for (const Plan::RemotePart& part : plan_->parts) peers_->Meet(part.task, [&] { Check(); });
  }

 private:
  void Begin() override { StartParts({}); }

  void Route(Outgoing outgoing, bool is_last_stage) override {
    if (has_started_) return Step::Route(std::move(outgoing), is_last_stage);
    StartParts(std::move(outgoing));
  }

  void Finish() override {
    Begin();
    Step::Finish();
  }

  // The first stage's tensors, such as the feeds, go along with the requests.
  void StartParts(Outgoing outgoing) {
    if (std::exchange(has_started_, true)) return;
    for (Plan::RemotePart& part : plan_->parts) {
      PartRequest request = {.client = peers_->id(),
                             .coordinator = peers_->task(),
                             .step = id_,
                             .holding = part.holding,
                             .options = plan_->options,
                             .named_variables = named_variables_,
                             .items = Packed(outgoing[part.task])};
      if (peers_->NeedsRole(part.task)) {
        request.role = part.task;
        request.addresses = peers_->addresses();
      }
      if (plan_->TakeLease(part)) request.graph = part.graph;
      RunPart(part, request);
      Collect(part.task, part.early_replies);
    }
  }

  void RunPart(const Plan::RemotePart& part, const PartRequest& request) {
    Call(part.task, "RunPart", request.Serialize(), [this, &part, request](std::string_view bytes) {
      const PartReply reply = PartReply::Parse(bytes);
      if (!reply.needs_graph) return Accept(reply.items);
      if (!request.graph.empty()) Fail(Code::kInternal, part.task, " did not take its part");
      PartRequest whole = request;
      whole.graph = part.graph;
      RunPart(part, whole);
    });
  }

  void Collect(const std::string& task, int count) {
    if (count == 0) return;
    Call(task, "Collect", Delivery{id_}.Serialize(), [this, task, count](std::string_view bytes) {
      Accept(Delivery::Parse(bytes).items);
      Collect(task, count - 1);
    });
  }

  const std::shared_ptr<Plan> plan_;
  const bool named_variables_;
  bool has_started_ = false;
};

Launch Prepare(const std::shared_ptr<Peers>& peers, const std::map<std::string, Partition>& parts,
               const RewriteOptions& options) {
  const auto plan = std::make_shared<Plan>();
  plan->peers = peers;
  plan->options = options;
  for (const auto& [task, part] : parts)
    plan->parts.push_back({task, SerializeGraph(*part.graph), part.early_replies});
  return [plan](const Part& own, std::span<const Tensor> feeds, const KernelSite& site) {
    return std::make_shared<Coordination>(plan, site)->Run(own, feeds);
  };
}

}  // namespace

std::shared_ptr<Member> NewMember(std::shared_ptr<Peers> peers, const Member* earlier) {
  std::vector<std::string> names = peers->others();
  names.insert(names.begin(), peers->task());
  const auto transport = [peers](const auto& parts, const RewriteOptions& options) {
    return Prepare(peers, parts, options);
  };
  return std::make_shared<Member>(Tasks(names), transport, earlier);
}

}  // namespace tf::cluster
