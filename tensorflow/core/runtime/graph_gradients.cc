#include "tensorflow/core/runtime/graph_gradients.h"

#include <algorithm>
#include <set>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/executor.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"

namespace tf {
namespace {

// The gradient of control flow may read its variables again, which an update since would falsify.
void CheckNotOverwritten(const Trace& trace, const Node& node) {
  if (FunctionalKind(node.call.op()) == Functional::kNo) return;
  for (const Node* write : trace.targets()) {
    Require(std::ranges::count(write->control_inputs, &node) == 0, "'", write->name,
            "' may have changed a variable that '", node.name,
            "' read. Call tf.gradients before it, or use a GradientTape");
  }
}

}  // namespace

GraphEmitter::GraphEmitter(Graph& graph, std::string_view prefix)
    : TraceEmitter(std::make_shared<Trace>(Trace::Kind::kGraph,
                                           std::shared_ptr<Graph>(&graph, [](Graph*) {}))) {
  if (!prefix.empty()) trace().scope().name = Join({prefix, "/"});
}

Values SymbolicGradients(Emitter& emitter, Trace& trace, std::span<const Value> ys,
                         std::span<const Value> xs, std::span<const Value> seeds,
                         std::span<const Value> stops) {
  Require(seeds.empty() || seeds.size() == ys.size(), "there are ", ys.size(), " targets, but ",
          seeds.size(), " output gradients");
  Tape tape(/*persistent=*/false, /*watch_trainable=*/false);
  Values targets, sources;
  std::vector<Edge> fetches;
  std::set<Edge> stopped;
  for (const Value& y : ys)
    targets.push_back(trace.ValueOf(fetches.emplace_back(trace.EdgeFor(y))));
  for (const Value& x : xs) tape.Watch(sources.emplace_back(trace.ValueOf(trace.EdgeFor(x))));
  for (const Value& stop : stops) stopped.insert(trace.EdgeFor(stop));

  for (const Node* node : NeededNodes(trace.graph(), {}, fetches, {})) {
    AppliedOp applied{node->call, {}, {}};
    for (const Edge input : node->inputs) applied.inputs.push_back(trace.ValueOf(input));
    if (!tape.TracksAny(applied.inputs)) continue;
    CheckNotOverwritten(trace, *node);
    for (int i = 0; i < std::ssize(node->outputs); ++i) {
      // Under another id, an output is cut off from its consumers.
      const Edge output{node, i};
      applied.outputs.push_back(
          stopped.contains(output)
              ? Handle::Symbolic(trace.shared_from_this(), output, Handle::NewId())
              : trace.ValueOf(output));
    }
    tape.Record(std::make_shared<AppliedOp>(std::move(applied)));
  }
  const Values ones(ys.size());
  return tape.Gradient(emitter, targets, sources, seeds.empty() ? ones : seeds);
}

std::vector<Edge> AddGradients(Graph& graph, std::string_view prefix, std::span<const Edge> ys,
                               std::span<const Edge> xs, std::span<const Edge> seeds) {
  GraphEmitter emitter(graph, prefix);
  const auto values_of = [&](std::span<const Edge> edges, bool optional) {
    Values values;
    for (const Edge edge : edges) {
      values.push_back(optional && edge.node == nullptr ? nullptr : emitter.ValueOf(edge));
    }
    return values;
  };
  std::vector<Edge> gradients;
  for (const Value& gradient : SymbolicGradients(emitter, emitter.trace(), values_of(ys, false),
                                                 values_of(xs, false), values_of(seeds, true))) {
    gradients.push_back(gradient != nullptr ? emitter.EdgeOf(Dense(gradient)) : Edge());
  }
  return gradients;
}

}  // namespace tf
