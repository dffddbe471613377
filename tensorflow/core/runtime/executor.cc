#include "tensorflow/core/runtime/executor.h"

#include <atomic>
#include <chrono>
#include <exception>
#include <optional>
#include <utility>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/framework/random_streams.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/threads.h"
#include "tensorflow/core/runtime/plan.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

int64_t NowNanos() {
  using namespace std::chrono;
  return duration_cast<nanoseconds>(system_clock::now().time_since_epoch()).count();
}

NodeStats Describe(const Node& node, std::string_view name, std::span<const Tensor> outputs,
                   int64_t start) {
  NodeStats stats{std::string(name), "", "/device:CPU:0", start, NowNanos() - start,
                  ThreadNumber()};
  std::string inputs;
  for (const Edge input : node.inputs) {
    inputs += Join({inputs.empty() ? "" : ", ", input.node->name});
    if (input.index > 0) inputs += Join({":", input.index});
  }
  stats.label = Join({name, " = ", node.call.op().name, "(", inputs, ")"});
  for (const Tensor& output : outputs) {
    stats.outputs.push_back(
        {output.dtype(), output.shape(), static_cast<int64_t>(output.byte_size())});
    if (output.device() == Device::kGpu) stats.device = "/device:GPU:0";
  }
  return stats;
}

bool AreAsInferred(const Node& node, Operands operands) {
  for (size_t i = 0; i < operands.size(); ++i) {
    const TensorSpec& spec = node.inputs[i].spec();
    if (*operands[i].shape != spec.shape) return false;
    const Contents* contents = operands[i].contents;
    if (IsOpaque(spec.dtype) && (contents == nullptr || contents->shape != spec.contents.shape))
      return false;
  }
  return true;
}

// The state of one run.
class Step : public std::enable_shared_from_this<Step> {
 public:
  Step(const Plan& plan, const KernelSite& caller)
      : plan_(plan),
        caller_(caller),
        run_(*caller.run),
        uses_left_(plan.uses.begin(), plan.uses.end()),
        arrived_(plan.items.size()) {}

  std::vector<Tensor> Run(std::vector<Tensor> feeds) {
    slots_ = std::move(feeds);
    slots_.resize(plan_.uses.size());
    Drain(plan_.roots);
    if (branches_ != 0) AwaitBranches();
    // A worker may hold this object a moment longer, but not the caller's tensors.
    const std::vector<Tensor> slots = std::move(slots_);
    if (error_) std::rethrow_exception(std::exchange(error_, nullptr));
    std::vector<Tensor> results;
    results.reserve(plan_.fetches.size());
    for (const auto& [slot, constant] : plan_.fetches)
      results.push_back(constant != nullptr ? *constant : slots[slot]);
    return results;
  }

 private:
  class Branch final : public Task {
   public:
    Branch(std::shared_ptr<Step> step, std::vector<int> ready)
        : step_(std::move(step)), ready_(std::move(ready)) {}

    void Run() noexcept override {
      {
        const LongWork long_work;
        step_->Drain(std::move(ready_));
      }
      if (--step_->branches_ == 0) WakeHelpers();
    }

   private:
    std::shared_ptr<Step> step_;
    std::vector<int> ready_;
  };

  // The first error counts. It also ends the loops and waits of nodes that are still running.
  void NoteFailure() noexcept {
    if (failed_.exchange(true)) return;
    error_ = std::current_exception();
    run_.Abort(CurrentError());
  }

  void AwaitBranches() noexcept {
    const Waiting waiting;
    while (branches_ != 0) {
      HelpUntilZero(branches_, /*idle_ms=*/50);
      try {
        if (!failed_ && branches_ != 0) run_.Check();
      } catch (...) {
        NoteFailure();
      }
    }
  }

  // Runs the ready nodes, and all that become ready through them.
  void Drain(std::vector<int> ready) noexcept {
    try {
      std::vector<Operand> operands;
      while (!ready.empty() && !failed_) {
        const Plan::Item& item = plan_.items[ready.back()];
        ready.pop_back();
        operands.clear();
        uint32_t expiring = 0;
        for (const auto& [slot, constant] : item.inputs) {
          if (slot >= 0 && operands.size() < 32 && uses_left_[slot] == 1)
            expiring |= 1u << operands.size();
          operands.emplace_back(constant != nullptr ? *constant : slots_[slot]);
        }
        RunItem(item, operands, expiring, ready);
        Finish(item, ready);
      }
    } catch (...) {
      NoteFailure();
    }
  }

  void RunItem(const Plan::Item& item, Operands operands, uint32_t expiring,
               std::vector<int>& ready) {
    const Node& node = *item.node;
    try {
      std::vector<TensorSpec> inferred;
      const bool is_known = item.is_static && AreAsInferred(node, operands);
      if (!is_known) inferred = node.call.InferOutputs(operands);
      const std::vector<TensorSpec>& specs = is_known ? node.outputs : inferred;
      // Light nodes take less time than a hand-over, or than a look at the clock.
      if (IsHeavy(node.call.op(), operands, specs)) {
        run_.Check();
        if (!ready.empty() && ThreadBudget() > 1) HandOver(ready);
      }
      const std::span<Tensor> outputs(slots_.data() + item.first_output_slot, specs.size());
      KernelSite site{node.name,
                      caller_.variables,
                      node.device.empty() ? caller_.device : std::string_view(node.device),
                      &item.state,
                      &run_,
                      expiring,
                      item.constant_inputs};
      if (run_.random_streams != nullptr)
        site.state = run_.random_streams->StateFor(node.call, site.state);
      if (!run_.records()) return RunKernel(node.call, operands, specs, outputs, site);

      const std::string path =
          Join({caller_.node_name, caller_.node_name.empty() ? "" : "/", node.name});
      if (node.call.op().slow) site.node_name = path;
      const int64_t start = NowNanos();
      RunKernel(node.call, operands, specs, outputs, site);
      run_.Record(Describe(node, path, outputs, start));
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
    for (const auto& [slot, constant] : item.inputs) {
      if (slot >= 0 && --uses_left_[slot] == 0) slots_[slot] = Tensor();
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
  const KernelSite& caller_;
  RunContext& run_;
  std::vector<Tensor> slots_;
  std::vector<std::atomic<int>> uses_left_;
  std::vector<std::atomic<int>> arrived_;
  std::atomic<int> branches_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr error_;
};

}  // namespace

Executor::Executor(const Graph& graph, const std::vector<Edge>& feeds,
                   const std::vector<Edge>& fetches, const std::vector<const Node*>& targets)
    : plan_(std::make_unique<Plan>(graph, feeds, fetches, targets)) {}

Executor::~Executor() = default;

std::vector<Tensor> Executor::Run(std::span<const Tensor> feeds, VariableStore* variables) const {
  return Run(std::vector(feeds.begin(), feeds.end()), KernelSite{.variables = variables});
}

std::vector<Tensor> Executor::Run(std::vector<Tensor> feeds, const KernelSite& caller) const {
  Require(feeds.size() == plan_->feeds.size(), "expected ", plan_->feeds.size(), " feeds, but got ",
          feeds.size());
  for (size_t i = 0; i < feeds.size(); ++i) {
    const TensorSpec& spec = plan_->feeds[i].spec();
    Require(feeds[i].dtype() == spec.dtype && spec.shape.CompatibleWith(feeds[i].shape()),
            "cannot feed ", feeds[i].dtype(), feeds[i].shape(), " to '", plan_->feeds[i].node->name,
            "', which is ", spec.dtype, spec.shape);
  }
  std::optional<RunContext> own;
  KernelSite site = caller;
  if (site.run == nullptr) site.run = &own.emplace();
  return std::make_shared<Step>(*plan_, site)->Run(std::move(feeds));
}

}  // namespace tf
