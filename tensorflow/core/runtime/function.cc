#include "tensorflow/core/runtime/function.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/executor.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/program.h"
#include "tensorflow/core/runtime/remote.h"
#include "tensorflow/core/runtime/residuals.h"
#include "tensorflow/core/runtime/run_context.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

// A function has a list of these, one for each set of options under which it has run.
struct Version : Program {
  Version(const FunctionBody& body, const RewriteOptions& rewrite)
      : Program({body.graph, body.arguments, body.results, body.targets}, rewrite) {}

  LazyState next;
};

struct Programs {
  LazyState first_version;
  LazyState cluster_plans;
};

Values Run(const FunctionBody& body, const Values& inputs) {
  std::vector<Tensor> tensors;
  tensors.reserve(inputs.size());
  for (const Value& input : inputs) tensors.push_back(Handle::Of(input).tensor());
  {
    const LongWork long_work;
    tensors = RunFunction(body, std::move(tensors), {.device = CurrentDevice()});
  }
  Values outputs;
  outputs.reserve(tensors.size());
  for (Tensor& tensor : tensors) outputs.push_back(Handle::Eager(std::move(tensor)));
  return outputs;
}

Values CopyInto(Trace& trace, const FunctionBody& body, const Values& inputs) {
  std::vector<const Node*> copies(body.graph->size());
  const std::string prefix = trace.UniqueName(body.name);
  return Replay(body, inputs, [&](const Node& node, const Values& values) {
    NodeOptions options{.device = node.device};
    for (const Node* input : node.control_inputs) {
      if (copies[input->id] != nullptr) options.control_inputs.push_back(copies[input->id]);
    }
    const Values outputs = Dispatch(node.call.op(), values, node.call.attrs(),
                                    Join({prefix, "/", node.name, "/"}), std::move(options));
    copies[node.id] = &trace.graph().node(trace.graph().size() - 1);
    return outputs;
  })[body.results];
}

Values AddCall(const FunctionPtr& body, const Values& inputs) {
  std::vector<DType> types;
  for (const Edge result : body->results) types.push_back(result.spec().dtype);
  return Dispatch(FunctionalOp(Functional::kCall, EffectsOf(*body).any()), inputs,
                  {{"f", body}, {"Tout", std::move(types)}});
}

}  // namespace

std::vector<const Node*> NodesOf(const FunctionBody& body) {
  return NeededNodes(*body.graph, body.arguments, body.results, body.targets);
}

std::vector<Tensor> RunFunction(const FunctionBody& body, std::vector<Tensor> arguments,
                                const KernelSite& site) {
  Programs& programs = *static_cast<Programs*>(
      body.executor.Get([]() -> std::shared_ptr<void> { return std::make_shared<Programs>(); })
          .get());
  if (const std::shared_ptr<Cluster> cluster = ClusterFor(site.run, arguments)) {
    const Subgraph subgraph{body.graph, body.arguments, body.results, body.targets};
    if (auto results = cluster->Run(subgraph, programs.cluster_plans, arguments, site, nullptr))
      return *std::move(results);
  }
  const bool has_options = site.run != nullptr && site.run->rewrite != nullptr;
  const RewriteOptions& options = has_options ? *site.run->rewrite : GlobalRewriteOptions();
  for (LazyState* slot = &programs.first_version;;) {
    Version& version = *static_cast<Version*>(slot->Get([&]() -> std::shared_ptr<void> {
                                                    return std::make_shared<Version>(body, options);
                                                  })
                                                  .get());
    if (version.options == options) return version.executor.Run(std::move(arguments), site);
    slot = &version.next;
  }
}

Replay::Replay(const FunctionBody& body, std::span<const Value> arguments, Apply apply)
    : values_(body.graph->size()) {
  Require(arguments.size() == body.arguments.size(), "function '", body.name, "' takes ",
          body.arguments.size(), " tensors, but got ", arguments.size());
  const auto bind_arguments = [&](const Node* only) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      const auto [node, index] = body.arguments[i];
      if (only != nullptr && node != only) continue;
      values_[node->id].resize(node->outputs.size());
      values_[node->id][index] = arguments[i];
    }
  };
  bind_arguments(nullptr);
  for (const Node* node : NodesOf(body)) {
    // A pruned function may take one output of a node as an argument, and compute another.
    const bool is_fed = !values_[node->id].empty();
    values_[node->id] = apply(*node, (*this)[node->inputs]);
    if (is_fed) bind_arguments(node);
  }
}

Values Replay::operator[](const std::vector<Edge>& edges) const {
  Values values;
  values.reserve(edges.size());
  for (const Edge edge : edges) values.push_back((*this)[edge]);
  return values;
}

Values Inline(Emitter& emitter, const FunctionBody& body, std::span<const Value> arguments) {
  return Replay(body, arguments, [&](const Node& node, const Values& inputs) {
    return emitter.Emit(node.call.op(), inputs, node.call.attrs());
  })[body.results];
}

struct Function::Recording {
  FunctionPtr body;
  FunctionBody all_outputs;  // The same, but it returns the outputs of every node.
};

Function::Function(FunctionPtr body, Values captures)
    : body_(std::move(body)), captures_(std::move(captures)) {}

Function::~Function() = default;

Values Function::Call(std::span<const Value> arguments) const {
  Values inputs;
  inputs.reserve(arguments.size() + captures_.size());
  inputs.insert(inputs.end(), arguments.begin(), arguments.end());
  inputs.insert(inputs.end(), captures_.begin(), captures_.end());
  if (Trace* trace = CurrentTrace()) {
    return trace->kind() == Trace::Kind::kFunction ? CopyInto(*trace, *body_, inputs)
                                                   : AddCall(body_, inputs);
  }
  return WouldRecord(inputs) ? CallWhileRecording(inputs) : Run(*body_, inputs);
}

Values Function::CallWhileRecording(const Values& inputs) const {
  const auto recording = std::static_pointer_cast<Recording>(recording_.Get([&] {
    auto made = std::make_shared<Recording>();
    made->body = WithInnerResiduals(body_);
    FunctionBody& all = made->all_outputs;
    all.name = body_->name;
    all.graph = made->body->graph;
    all.arguments = made->body->arguments;
    all.targets = made->body->targets;
    for (const Node* node : NodesOf(*made->body)) {
      for (int i = 0; i < std::ssize(node->outputs); ++i) all.results.push_back({node, i});
    }
    return std::shared_ptr<void>(made);
  }));
  const Values computed = Run(recording->all_outputs, inputs);
  auto next = computed.begin();
  return Replay(*recording->body, inputs, [&](const Node& node, const Values& values) {
    const Values outputs(next, next + node.outputs.size());
    next += node.outputs.size();
    if (WouldRecord(values)) Record({node.call, values, outputs});
    return outputs;
  })[recording->body->results];
}

}  // namespace tf
