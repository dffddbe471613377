#include "tensorflow/core/runtime/executor.h"

#include <atomic>
#include <exception>
#include <map>
#include <set>
#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {

std::vector<const Node*> NeededNodes(const Graph& graph, const std::vector<Edge>& feeds,
                                     const std::vector<Edge>& fetches,
                                     const std::vector<const Node*>& targets) {
  for (const Edge feed : feeds) graph.CheckOwns(feed);
  for (const Edge fetch : fetches) graph.CheckOwns(fetch);
  for (const Node* target : targets) graph.CheckOwns(target);
  const std::set<Edge> fed(feeds.begin(), feeds.end());
  Require(fed.size() == feeds.size(), "a tensor is fed more than once");

  std::vector<const Node*> needed(graph.size());
  const auto need_value = [&](Edge edge) {
    if (!fed.contains(edge)) needed[edge.node->id] = edge.node;
  };
  const auto need_run = [&](const Node* node) {
    if (node->call.op().name == "Placeholder") return need_value({node, 0});
    needed[node->id] = node;
  };
  for (const Edge fetch : fetches) need_value(fetch);
  for (const Node* target : targets) need_run(target);
  for (size_t id = needed.size(); id-- > 0;) {
    if (needed[id] == nullptr) continue;
    for (const Edge input : needed[id]->inputs) need_value(input);
    for (const Node* input : needed[id]->control_inputs) need_run(input);
  }
  std::erase(needed, nullptr);
  return needed;
}

// Values live in numbered slots: first the feeds, then each node's outputs.
struct Executor::Plan {
  struct Item {
    const Node* node = nullptr;
    std::vector<int> input_slots;
    int first_output_slot = 0;
    int prerequisites = 0;
    std::vector<int> dependents;
  };

  std::vector<Edge> feeds;
  std::vector<Item> items;
  std::vector<int> roots;
  std::vector<int> uses;  // By slot. A fetch is a use that never ends.
  std::vector<int> fetch_slots;
};

// The state of one run.
class Executor::Step : public std::enable_shared_from_this<Step> {
 public:
  Step(const Plan& plan, VariableStore* variables)
      : plan_(plan),
        variables_(variables),
        slots_(plan.uses.size()),
        uses_left_(plan.uses.begin(), plan.uses.end()),
        arrived_(plan.items.size()) {}

  std::vector<Tensor> Run(std::span<const Tensor> feeds) {
    std::copy(feeds.begin(), feeds.end(), slots_.begin());
    Drain(plan_.roots);
    HelpUntilZero(branches_);
    // A worker may hold this object a moment longer, but not the caller's tensors.
    const std::vector<Tensor> slots = std::move(slots_);
    if (error_) std::rethrow_exception(error_);
    std::vector<Tensor> results;
    results.reserve(plan_.fetch_slots.size());
    for (const int slot : plan_.fetch_slots) results.push_back(slots[slot]);
    return results;
  }

 private:
  class Branch final : public Task {
   public:
    Branch(std::shared_ptr<Step> step, std::vector<int> ready)
        : step_(std::move(step)), ready_(std::move(ready)) {}

    void Run() noexcept override {
      step_->Drain(std::move(ready_));
      if (--step_->branches_ == 0) WakeHelpers();
    }

   private:
    std::shared_ptr<Step> step_;
    std::vector<int> ready_;
  };

  // Runs the ready nodes, and all that become ready through them.
  void Drain(std::vector<int> ready) noexcept {
    try {
      std::vector<Operand> operands;
      while (!ready.empty() && !failed_) {
        const Plan::Item& item = plan_.items[ready.back()];
        ready.pop_back();
        operands.clear();
        for (const int slot : item.input_slots) operands.emplace_back(slots_[slot]);
        RunNode(item, operands, ready);
        Finish(item, ready);
      }
    } catch (...) {
      if (!failed_.exchange(true)) error_ = std::current_exception();
    }
  }

  void RunNode(const Plan::Item& item, Operands operands, std::vector<int>& ready) {
    const Node& node = *item.node;
    try {
      const std::vector<TensorSpec> specs = node.call.InferOutputs(operands);
      // Light nodes take less time than a hand-over, so others get work only when we will be busy.
      if (!ready.empty() && IsHeavy(node.call.op(), operands, specs) && ThreadBudget() > 1)
        HandOver(ready);
      RunKernel(node.call, operands, specs, {slots_.data() + item.first_output_slot, specs.size()},
                {node.name, variables_, node.device});
    } catch (Error& error) {
      error.AddContext(Join({"node '", node.name, "'"}));
      throw;
    }
  }

  void HandOver(std::vector<int>& ready) {
    auto branch = std::make_shared<Branch>(shared_from_this(), std::exchange(ready, {}));
    ++branches_;
    try {
      Schedule(std::move(branch));
    } catch (...) {
      --branches_;
      throw;
    }
  }

  void Finish(const Plan::Item& item, std::vector<int>& ready) {
    for (const int slot : item.input_slots) {
      if (--uses_left_[slot] == 0) slots_[slot] = Tensor();
    }
    for (size_t i = 0; i < item.node->outputs.size(); ++i) {
      if (plan_.uses[item.first_output_slot + i] == 0)
        slots_[item.first_output_slot + i] = Tensor();
    }
    for (const int next : item.dependents) {
      if (++arrived_[next] == plan_.items[next].prerequisites) ready.push_back(next);
    }
  }

  const Plan& plan_;
  VariableStore* const variables_;
  std::vector<Tensor> slots_;
  std::vector<std::atomic<int>> uses_left_;
  std::vector<std::atomic<int>> arrived_;
  std::atomic<int> branches_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

Executor::Executor(const Graph& graph, const std::vector<Edge>& feeds,
                   const std::vector<Edge>& fetches, const std::vector<const Node*>& targets)
    : plan_(std::make_unique<Plan>()) {
  const std::vector<const Node*> nodes = NeededNodes(graph, feeds, fetches, targets);
  Plan& plan = *plan_;
  plan.feeds = feeds;
  plan.uses.resize(feeds.size());
  std::map<Edge, int> fed_slot;
  for (size_t i = 0; i < feeds.size(); ++i) fed_slot[feeds[i]] = static_cast<int>(i);
  std::vector<int> item_of(graph.size(), -1);
  const auto use = [&](Edge edge) {
    const auto fed = fed_slot.find(edge);
    const int slot = fed != fed_slot.end()
                         ? fed->second
                         : plan.items[item_of[edge.node->id]].first_output_slot + edge.index;
    ++plan.uses[slot];
    return slot;
  };

  for (const Node* node : nodes) {
    const int index = item_of[node->id] = static_cast<int>(plan.items.size());
    Plan::Item& item = plan.items.emplace_back();
    item.node = node;
    item.first_output_slot = static_cast<int>(plan.uses.size());
    plan.uses.resize(plan.uses.size() + node->outputs.size());
    const auto wait_for = [&](const Node* other) {
      plan.items[item_of[other->id]].dependents.push_back(index);
      ++item.prerequisites;
    };
    for (const Edge input : node->inputs) {
      item.input_slots.push_back(use(input));
      if (!fed_slot.contains(input)) wait_for(input.node);
    }
    for (const Node* input : node->control_inputs) {
      if (item_of[input->id] >= 0) wait_for(input);
    }
  }
  // Ready nodes are taken from the back, and running them as they were written keeps memory low.
  for (int i = static_cast<int>(nodes.size()); i-- > 0;) {
    if (plan.items[i].prerequisites == 0) plan.roots.push_back(i);
  }
  for (const Edge fetch : fetches) plan.fetch_slots.push_back(use(fetch));
}

Executor::~Executor() = default;

std::vector<Tensor> Executor::Run(std::span<const Tensor> feeds, VariableStore* variables) const {
  Require(feeds.size() == plan_->feeds.size(), "expected ", plan_->feeds.size(), " feeds, but got ",
          feeds.size());
  for (size_t i = 0; i < feeds.size(); ++i) {
    const TensorSpec& spec = plan_->feeds[i].spec();
    Require(feeds[i].dtype() == spec.dtype && spec.shape.CompatibleWith(feeds[i].shape()),
            "cannot feed ", feeds[i].dtype(), feeds[i].shape(), " to '", plan_->feeds[i].node->name,
            "', which is ", spec.dtype, spec.shape);
  }
  return std::make_shared<Step>(*plan_, variables)->Run(feeds);
}

}  // namespace tf
