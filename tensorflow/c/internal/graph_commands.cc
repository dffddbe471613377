// Commands that make and inspect traces, which stand behind every tf.Graph. Nodes go by their ids.

#include "tensorflow/c/internal/graph_commands.h"

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/graph_gradients.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {

const Node& NodeWithId(const Trace& trace, int64_t id) {
  Require(id >= 0 && id < trace.graph().size(), "the graph has no such node");
  return trace.graph().node(static_cast<int>(id));
}

std::vector<const Node*> NodesWithIds(const Trace& trace, const Ints& ids) {
  std::vector<const Node*> nodes;
  for (const int64_t id : ids) nodes.push_back(&NodeWithId(trace, id));
  return nodes;
}

std::vector<int> IdsOf(const std::vector<const Node*>& nodes) {
  std::vector<int> ids;
  for (const Node* node : nodes) ids.push_back(node->id);
  return ids;
}

namespace {

using OptionalTrace = std::optional<std::shared_ptr<Trace>>;
// A trace, its id and its kind.
using TraceInfo = std::tuple<std::shared_ptr<Trace>, int64_t, int>;

TraceInfo Describe(Trace& trace) {
  return {trace.shared_from_this(), static_cast<int64_t>(trace.id()),
          static_cast<int>(trace.kind())};
}

std::optional<TraceInfo> DescribeIfAny(Trace* trace) {
  if (trace == nullptr) return std::nullopt;
  return Describe(*trace);
}

TFI_COMMAND(new_trace, "kind", [](int64_t kind) {
  Require(kind >= 0 && kind <= 2, "there is no such kind of trace");
  return Describe(*std::make_shared<Trace>(static_cast<Trace::Kind>(kind)));
});
TFI_COMMAND(current_trace, "", [] { return DescribeIfAny(CurrentTrace()); });
TFI_COMMAND(outer_trace, "", [] { return DescribeIfAny(TraceOutsideFunctions()); });
TFI_COMMAND(push_trace, "trace", [](OptionalTrace trace) { PushTrace(trace.value_or(nullptr)); });
TFI_COMMAND(pop_trace, "", PopTrace);
TFI_COMMAND(set_default_trace, "trace",
            [](OptionalTrace trace) { SetDefaultTrace(trace.value_or(nullptr)); });
TFI_COMMAND(finalize_trace, "trace", [](Trace& trace) { trace.Finalize(); });

TFI_COMMAND(get_scope, "trace", [](Trace& trace) {
  return std::tuple(trace.scope().name, IdsOf(trace.scope().control_inputs));
});
TFI_COMMAND(set_scope, "trace, name, control_inputs",
            [](Trace& trace, const std::string& name, const Ints& control_inputs) {
              trace.scope() = {name, NodesWithIds(trace, control_inputs)};
            });
TFI_COMMAND(unique_name, "trace, name, mark_as_used",
            [](Trace& trace, const std::string& name, bool mark_as_used) {
              return trace.UniqueName(name, mark_as_used);
            });

TFI_COMMAND(node_count, "trace", [](Trace& trace) { return trace.graph().size(); });
TFI_COMMAND(find_node, "trace, name",
            [](Trace& trace, const std::string& name) -> std::optional<int> {
              const Node* node = trace.graph().Find(name);
              if (node == nullptr) return std::nullopt;
              return node->id;
            });
// Its name, op, device, inputs, control inputs and outputs.
TFI_COMMAND(describe_node, "trace, node", [](Trace& trace, int64_t id) {
  const Node& node = NodeWithId(trace, id);
  Values inputs, outputs;
  for (const Edge input : node.inputs) inputs.push_back(trace.ValueOf(input));
  for (int i = 0; i < std::ssize(node.outputs); ++i) outputs.push_back(trace.ValueOf({&node, i}));
  return std::tuple(node.name, node.call.op().name, node.device, inputs, IdsOf(node.control_inputs),
                    outputs);
});
// The trace, node and output of a symbolic value.
TFI_COMMAND(locate, "value", [](const Value& value) {
  const Handle& handle = Handle::Of(value);
  Require(handle.trace() != nullptr, "the value must be symbolic");
  return std::tuple(Describe(*handle.trace()), handle.edge().node->id, handle.edge().index);
});
// The value inside the trace that stands for one from outside.
TFI_COMMAND(capture, "trace, value", [](Trace& trace, const Value& value) {
  CheckInScope(Values{value});
  return trace.ValueOf(trace.EdgeFor(value));
});

TFI_COMMAND(symbolic_gradients, "trace, ys, xs, seeds, stops",
            [](Trace& trace, const Values& ys, const Values& xs, const OptionalValues& seeds,
               const Values& stops) {
              return OptionalValues{GradientParts(
                  SymbolicGradients(Dispatcher(), trace, ys, xs, seeds.values, stops))};
            });

}  // namespace
}  // namespace tf
