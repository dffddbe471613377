#include "tensorflow/core/cluster/member.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/grappler/optimizer.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf::cluster {

struct Member::Plan {
  std::weak_ptr<Member> member;
  std::vector<int> homes;
  std::string device;
  std::shared_ptr<Part> own;
  Launch launch;  // Null if the other tasks have nothing to do.
  std::vector<ExecutedGraph> graphs;
};

struct Member::Plans {
  bool names_tasks = false;
  std::mutex mutex;
  std::vector<std::shared_ptr<Plan>> list;
};

// This task's variables that others know of, by their ids. Thread-safe.
class Member::Exports {
 public:
  int64_t IdOf(const std::shared_ptr<Buffer>& variable) {
    const std::lock_guard lock(mutex_);
    if (variables_.size() >= next_sweep_) {
      std::erase_if(variables_, [](const auto& entry) { return entry.second.expired(); });
      std::erase_if(ids_, [](const auto& entry) { return entry.first.expired(); });
      next_sweep_ = 2 * variables_.size() + 64;
    }
    const auto [entry, is_new] = ids_.try_emplace(variable, next_id_);
    if (is_new) variables_[next_id_++] = variable;
    return entry->second;
  }

  // Null if it is gone.
  std::shared_ptr<Buffer> Find(int64_t id) {
    const std::lock_guard lock(mutex_);
    const auto found = variables_.find(id);
    return found != variables_.end() ? found->second.lock() : nullptr;
  }

 private:
  std::mutex mutex_;
  // It starts at random, so that no id outlives a restart.
  int64_t next_id_ = StartOfStream(0, 0).key >> 2;
  std::map<int64_t, std::weak_ptr<Buffer>> variables_;
  std::map<std::weak_ptr<Buffer>, int64_t, std::owner_less<>> ids_;
  size_t next_sweep_ = 64;
};

Member::Member(Tasks tasks, Transport transport, const Member* earlier)
    : tasks_(std::move(tasks)),
      transport_(std::move(transport)),
      exports_(earlier != nullptr ? earlier->exports_ : std::make_shared<Exports>()) {}

Member::~Member() = default;

int Member::HomeOf(const Tensor& value) const {
  if (const RemoteVariable* variable = AsRemoteVariable(value)) {
    Require(static_cast<Member&>(*variable->cluster).exports_ == exports_, "the variable on ",
            variable->task, " belongs to another connection to a cluster. Make it again");
    return tasks_.Find(variable->task);
  }
  const bool is_variable =
      value.dtype() == DType::kResource && dynamic_cast<const Variable*>(value.buffer()) != nullptr;
  return is_variable ? kHere : kNoHome;
}

std::shared_ptr<Member::Plan> Member::MakePlan(const Subgraph& subgraph, std::vector<int> homes,
                                               std::string_view device,
                                               const RewriteOptions& options) {
  const auto plan = std::make_shared<Plan>();
  std::map<std::string, Partition> others;
  for (auto& [task, part] : Cut(subgraph, PlaceNodes(subgraph, tasks_, homes, device), tasks_)) {
    ExecutedGraph& shown = plan->graphs.emplace_back(part.graph);
    for (int id = 0; id < part.graph->size(); ++id) shown.nodes.push_back(&part.graph->node(id));
    if (task == kHere) {
      plan->own = std::make_shared<Part>(*part.graph, options);
    } else {
      others[tasks_.Name(task)] = std::move(part);
    }
  }
  if (!others.empty()) plan->launch = transport_(others, options);
  plan->member = weak_from_this();
  plan->homes = std::move(homes);
  plan->device = device;
  return plan;
}

Cluster::Results Member::Run(const Subgraph& subgraph, LazyState& slot,
                             std::span<const Tensor> feeds, const KernelSite& caller,
                             std::vector<ExecutedGraph>* parts) {
  const auto plans = std::static_pointer_cast<Plans>(slot.Get([&]() -> std::shared_ptr<void> {
    const auto made = std::make_shared<Plans>();
    made->names_tasks = NamesTasks(subgraph);
    return made;
  }));
  if (!plans->names_tasks && !NamesTask(caller.device) &&
      std::ranges::none_of(feeds, AsRemoteVariable)) {
    return std::nullopt;
  }
  Require(feeds.size() == subgraph.feeds.size(), "expected ", subgraph.feeds.size(),
          " feeds, but got ", feeds.size());

  const bool has_options = caller.run != nullptr && caller.run->rewrite != nullptr;
  const RewriteOptions& options = has_options ? *caller.run->rewrite : GlobalRewriteOptions();
  const std::shared_ptr<Member> self = shared_from_this();
  std::vector<int> homes;
  for (const Tensor& feed : feeds) homes.push_back(HomeOf(feed));
  const auto find = [&](std::shared_ptr<Plan> otherwise) {
    const std::lock_guard lock(plans->mutex);
    for (const std::shared_ptr<Plan>& plan : plans->list) {
      const bool is_own = !plan->member.owner_before(self) && !self.owner_before(plan->member);
      if (is_own && plan->homes == homes && plan->device == caller.device &&
          plan->own->options == options) {
        return plan;
      }
    }
    return otherwise != nullptr ? plans->list.emplace_back(otherwise) : nullptr;
  };
  std::shared_ptr<Plan> plan = find(nullptr);
  if (plan == nullptr) plan = find(MakePlan(subgraph, homes, caller.device, options));
  if (parts != nullptr) parts->insert(parts->end(), plan->graphs.begin(), plan->graphs.end());

  RunContext own;
  RunContext run(caller.run != nullptr ? *caller.run : own);
  run.rewrite = &options;
  run.cluster = self;
  KernelSite site = caller;
  site.run = &run;
  return plan->launch ? plan->launch(*plan->own, feeds, site)
                      : plan->own->Run(feeds, nullptr, site);
}

Cluster::Results Member::RunOp(const OpCall& call, Operands inputs, const KernelSite& site) {
  const std::string_view device = site.device;
  const auto is_remote = [](const Operand& x) { return AsRemoteVariable(*x.value) != nullptr; };
  if (!NamesTask(device) && std::ranges::none_of(inputs, is_remote)) return std::nullopt;
  const LongWork long_work;
  if (call.op().effect == Effect::kVaries) {
    // The streams of eager random ops are this process's, and so are its datasets.
    tasks_.Find(device);
    const std::vector<TensorSpec> specs = call.InferOutputs(inputs);
    std::vector<Tensor> outputs(specs.size());
    const std::string local = DeviceName::Parse(device).Local().ToString();
    RunKernel(call, inputs, specs, outputs, {.device = local});
    return outputs;
  }
  const auto graph = std::make_shared<Graph>();
  Subgraph subgraph{graph};
  std::vector<Tensor> feeds;
  for (const Operand& input : inputs) {
    const std::string name = Join({"input_", feeds.size()});
    subgraph.feeds.push_back(
        {&graph->AddNode(name, FindOp("Placeholder"), {}, PlaceholderAttrs(input))});
    feeds.push_back(*input.value);
  }
  const Node& node = graph->AddNode(call.op().name, call.op(), subgraph.feeds, call.attrs());
  for (int i = 0; i < std::ssize(node.outputs); ++i) subgraph.fetches.push_back({&node, i});
  subgraph.targets = {&node};
  LazyState plans;
  return Run(subgraph, plans, feeds, site, nullptr);
}

std::shared_ptr<RemoteVariable> Member::Refer(const Tensor& handle) {
  const int home = HomeOf(handle);
  Require(home != kNoHome, "a list, dataset or iterator cannot pass from one task to another. ",
          "Make and use it under one tf.device");
  if (home != kHere) return std::static_pointer_cast<RemoteVariable>(handle.shared_buffer());
  const auto reference = std::make_shared<RemoteVariable>();
  reference->task = tasks_.Name(kHere);
  reference->held = *handle.buffer()->contents();
  reference->id = exports_->IdOf(handle.shared_buffer());
  return reference;
}

Tensor Member::Resolve(std::shared_ptr<RemoteVariable> reference) {
  std::shared_ptr<Buffer> buffer = reference;
  reference->cluster = shared_from_this();
  reference->device = reference->task + "/device:CPU:0";
  if (tasks_.Find(reference->task) == kHere) buffer = exports_->Find(reference->id);
  if (buffer == nullptr) {
    Fail(Code::kAborted, "a variable on ", reference->task, " is gone: the task has restarted, or ",
         "has long not heard from this client. Make the variable again, and restore its value");
  }
  return Tensor(DType::kResource, Shape(), std::move(buffer));
}

}  // namespace tf::cluster
