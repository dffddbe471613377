// Commands that make and inspect traces, which stand behind every tf.Graph. Nodes go by their ids.

#include "tensorflow/c/internal/graph_commands.h"

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/graph_gradients.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {

const Node& NodeFromDatum(const Trace& trace, const Datum& id) {
  Require(id.AsInt() >= 0 && id.AsInt() < trace.graph().size(), "the graph has no such node");
  return trace.graph().node(static_cast<int>(id.AsInt()));
}

std::vector<const Node*> NodesFromDatum(const Trace& trace, const Datum& ids) {
  std::vector<const Node*> nodes;
  for (const Datum& id : ids.AsList()) nodes.push_back(&NodeFromDatum(trace, id));
  return nodes;
}

namespace {

Trace& TraceOf(const Datum& args) { return *args[0].AsObject<Trace>(); }

std::shared_ptr<Trace> TraceOrNull(const Datum& trace) {
  return trace.is_none() ? nullptr : trace.AsObject<Trace>();
}

Datum Describe(Trace* trace) {
  if (trace == nullptr) return {};
  return Datum::List{Datum::Object(trace->shared_from_this()), static_cast<int64_t>(trace->id()),
                     static_cast<int>(trace->kind())};
}

Datum IdsOf(const std::vector<const Node*>& nodes) {
  Datum::List ids;
  for (const Node* node : nodes) ids.push_back(node->id);
  return ids;
}

TFI_COMMAND(new_trace, [](const Datum& args) {
  Require(args[0].AsInt() >= 0 && args[0].AsInt() <= 2, "there is no such kind of trace");
  return Describe(std::make_shared<Trace>(static_cast<Trace::Kind>(args[0].AsInt())).get());
});
TFI_COMMAND(current_trace, [](const Datum&) { return Describe(CurrentTrace()); });
TFI_COMMAND(outer_trace, [](const Datum&) { return Describe(TraceOutsideFunctions()); });
TFI_COMMAND(push_trace, [](const Datum& args) -> Datum {
  PushTrace(TraceOrNull(args[0]));
  return {};
});
TFI_COMMAND(pop_trace, [](const Datum&) -> Datum {
  PopTrace();
  return {};
});
TFI_COMMAND(set_default_trace, [](const Datum& args) -> Datum {
  SetDefaultTrace(TraceOrNull(args[0]));
  return {};
});
TFI_COMMAND(finalize_trace, [](const Datum& args) -> Datum {
  TraceOf(args).Finalize();
  return {};
});

TFI_COMMAND(get_scope, [](const Datum& args) -> Datum {
  const Trace::Scope& scope = TraceOf(args).scope();
  return Datum::List{scope.name, IdsOf(scope.control_inputs)};
});
TFI_COMMAND(set_scope, [](const Datum& args) -> Datum {
  TraceOf(args).scope() = {args[1].AsString(), NodesFromDatum(TraceOf(args), args[2])};
  return {};
});
TFI_COMMAND(unique_name, [](const Datum& args) -> Datum {
  return TraceOf(args).UniqueName(args[1].AsString(), args[2].AsBool());
});

TFI_COMMAND(node_count, [](const Datum& args) -> Datum { return TraceOf(args).graph().size(); });
TFI_COMMAND(find_node, [](const Datum& args) -> Datum {
  const Node* node = TraceOf(args).graph().Find(args[1].AsString());
  return node != nullptr ? Datum(node->id) : Datum();
});
// Its name, op, device, inputs, control inputs and outputs.
TFI_COMMAND(describe_node, [](const Datum& args) -> Datum {
  Trace& trace = TraceOf(args);
  const Node& node = NodeFromDatum(trace, args[1]);
  Values inputs, outputs;
  for (const Edge input : node.inputs) inputs.push_back(trace.ValueOf(input));
  for (int i = 0; i < std::ssize(node.outputs); ++i) outputs.push_back(trace.ValueOf({&node, i}));
  return Datum::List{node.name, node.call.op().name,        node.device,
                     inputs,    IdsOf(node.control_inputs), outputs};
});
// The trace, node and output of a symbolic value.
TFI_COMMAND(locate, [](const Datum& args) -> Datum {
  const Value value = args[0].AsValue();
  const Handle& handle = Handle::Of(value);
  if (handle.trace() == nullptr) return {};
  return Datum::List{Describe(handle.trace()), handle.edge().node->id, handle.edge().index};
});
// The value inside the trace that stands for one from outside.
TFI_COMMAND(capture, [](const Datum& args) -> Datum {
  CheckInScope(Values{args[1].AsValue()});
  return TraceOf(args).ValueOf(TraceOf(args).EdgeFor(args[1].AsValue()));
});

TFI_COMMAND(symbolic_gradients, [](const Datum& args) -> Datum {
  return SymbolicGradients(Dispatcher(), TraceOf(args), args[1].AsValues(), args[2].AsValues(),
                           args[3].AsValues(), args[4].AsValues());
});

}  // namespace
}  // namespace tf
