#include <algorithm>
#include <unordered_map>
#include <utility>

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/grappler/passes.h"
#include "tensorflow/core/platform/error.h"

namespace tf::grappler {
namespace {

// Bounds the memory and the time that folding takes in one graph.
constexpr int64_t kFoldingBudget = 128 << 20;

// Whether nothing but the inputs and attrs decide the outputs, and nothing else happens.
bool IsPure(const Node& node) {
  const Op& op = node.call.op();
  const auto is_opaque = [](const TensorSpec& spec) { return IsOpaque(spec.dtype); };
  return op.effect == Effect::kNone && !op.slow && !node.outputs.empty() &&
         !Is(node, "Placeholder") && std::ranges::none_of(node.outputs, is_opaque);
}

bool PassesInputsOn(const Draft& draft) {
  return draft.Is("Identity") || draft.Is("IdentityN") || draft.Is("StopGradient") ||
         draft.Is("PreventGradient") || draft.Is("Snapshot");
}

// A node that goes away still has its inputs computed, for their effects and their errors.
void AwaitInputs(Draft& draft) {
  for (const Edge input : draft.inputs) {
    const Node& node = *input.node;
    if (!Is(node, "Shape")) {
      draft.after.push_back(&node);
      continue;
    }
    draft.after.push_back(node.inputs[0].node);
    draft.after.insert(draft.after.end(), node.control_inputs.begin(), node.control_inputs.end());
  }
}

// The outputs, if shape inference knows them all.
std::optional<std::vector<Tensor>> InferValues(const Draft& draft) {
  std::vector<Tensor> values;
  for (const TensorSpec& spec : draft.InferOutputs()) {
    if (spec.value == nullptr) return std::nullopt;
    values.push_back(*spec.value);
  }
  return values;
}

class Simplifier {
 public:
  Simplifier(const Subgraph& source, const RewriteOptions& options)
      : rewriter_(source), options_(options) {}

  Subgraph Run() {
    for (const Node* node : rewriter_.nodes()) {
      rewriter_.images().Set(*node, Visit(*node, rewriter_.images().DraftOf(*node)));
    }
    return rewriter_.Finish();
  }

 private:
  Image Visit(const Node& node, Draft draft) {
    // Where there is a choice of devices, a node that names one has to run there.
    const bool can_go = draft.device.empty() || (!UsesGpu() && rewriter_.DeviceFor(draft.device));
    if (options_.dependency_optimization) {
      rewriter_.Tidy(draft);
      if (can_go && draft.Is("NoOp")) return rewriter_.Replace(std::move(draft), {});
      if (draft.Is("Const") && !draft.after.empty()) {
        return ReplaceByValues(draft, {draft.attr("value").AsTensor()});
      }
    }
    if (can_go && options_.model_pruning && PassesInputsOn(draft)) {
      for (const Edge input : draft.inputs) draft.after.push_back(input.node);
      return rewriter_.Replace(draft, draft.inputs);
    }
    if (!IsPure(node)) return rewriter_.Add(std::move(draft));
    if (can_go && !draft.inputs.empty()) {
      if (std::optional<Image> image = Eliminate(node, draft)) return *std::move(image);
    }
    return AddOnce(std::move(draft));
  }

  std::optional<Image> Eliminate(const Node& node, Draft& draft) {
    std::optional<std::vector<Tensor>> values;
    if (std::ranges::all_of(draft.inputs, ConstantOf)) {
      if (options_.constant_folding) values = Evaluate(draft, budget_);
    } else if (options_.shape_optimization && options_.constant_folding &&
               IsInteger(node.outputs[0].dtype)) {
      values = InferValues(draft);
    }
    if (values) {
      AwaitInputs(draft);
      return ReplaceByValues(draft, *values);
    }
    if (!options_.arithmetic_optimization) return std::nullopt;
    const std::optional<Edge> same = SimplifyArithmetic(draft, rewriter_);
    return same ? std::optional(rewriter_.Replace(draft, {*same})) : std::nullopt;
  }

  Image ReplaceByValues(const Draft& draft, const std::vector<Tensor>& values) {
    std::vector<Edge> outputs;
    for (const Tensor& value : values) {
      Draft constant{outputs.empty() ? draft.name : rewriter_.NewName(draft.name, "folded"),
                     &FindOp("Const")};
      constant.attrs = {{"value", value}, {"dtype", value.dtype()}};
      constant.device = draft.device;
      outputs.push_back(AddOnce(std::move(constant)).outputs[0]);
    }
    return rewriter_.Replace(draft, std::move(outputs));
  }

  Image AddOnce(Draft draft) {
    if (!options_.common_subgraph_elimination) return rewriter_.Add(std::move(draft));
    const auto [entry, is_new] = seen_.try_emplace(KeyOf(draft));
    if (is_new) entry->second = rewriter_.Add(std::move(draft));
    return entry->second;
  }

  Rewriter rewriter_;
  const RewriteOptions& options_;
  std::unordered_map<std::string, Image> seen_;
  int64_t budget_ = kFoldingBudget;
};

}  // namespace

Subgraph Simplify(const Subgraph& source, const RewriteOptions& options) {
  return Simplifier(source, options).Run();
}

}  // namespace tf::grappler
