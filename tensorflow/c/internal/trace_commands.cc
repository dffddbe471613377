// Commands for variables, traces, functions and tapes.

#include "tensorflow/c/internal/graph_commands.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

// The variable is initialized at once, even while tracing.
Value NewVariable(const Value& initial_value, bool trainable, const Shape& shape) {
  const Tensor value = Evaluate(initial_value);
  Tensor handle;
  if (MayBeRemote(CurrentDevice())) {
    const Attrs attrs{{"dtype", value.dtype()}, {"shape", shape}};
    const Values made = Execute(OpCall(FindOp("VarHandleOp"), {}, attrs), {}, CurrentDevice());
    handle = Handle::Of(made[0]).tensor();
    const Operand inputs[] = {handle, value};
    Execute(OpCall(FindOp("AssignVariableOp"), inputs, {}), inputs, CurrentDevice());
  } else {
    handle = Variable::NewHandle(value.dtype(), shape);
    Variable::FromHandle(handle).Assign(PlaceValue(value, CurrentDevice()));
  }
  return Handle::Eager(std::move(handle), trainable);
}

TFI_COMMAND(variable, "initial_value, trainable, shape", NewVariable);
TFI_COMMAND(mark_trainable, "handle, trainable", [](const Value& value, bool trainable) -> Value {
  const Handle& handle = Handle::Of(value);
  Require(handle.trace() != nullptr, "the handle must be symbolic");
  return std::make_shared<Handle>(Tensor(), trainable, handle.trace()->shared_from_this(),
                                  handle.edge(), handle.id());
});
// For the path of an asset, which a loaded model replaces.
TFI_COMMAND(always_captured, "value",
            [](const Value& value) { return Handle::AlwaysCaptured(Evaluate(value)); });
TFI_COMMAND(evaluate, "value", Evaluate);

TFI_COMMAND(add_argument, "trace, name, dtype, shape",
            [](Trace& trace, const std::string& name, DType dtype, const Shape& shape) {
              return trace.AddArgument(TensorSpec{dtype, shape}, name);
            });
TFI_COMMAND(add_argument_like, "trace, name, like",
            [](Trace& trace, const std::string& name, const Value& like) {
              return trace.AddArgument(like->operand(), name);
            });
// Captures what the results need. Returns each captured value with its placeholder.
TFI_COMMAND(captures, "trace, results", [](Trace& trace, const Values& results) {
  CheckInScope(results);
  for (const Value& result : results) trace.EdgeFor(result);
  std::vector<std::tuple<Value, Value>> pairs;
  for (const auto& [value, placeholder] : trace.captures())
    pairs.emplace_back(value, trace.ValueOf(placeholder));
  return pairs;
});

// The trace's own targets run too.
FunctionPtr NewBody(Trace& trace, const std::string& name, const Values& arguments,
                    const Values& results, const Ints& target_ids) {
  std::vector<const Node*> targets = NodesWithIds(trace, target_ids);
  targets.insert(targets.end(), trace.targets().begin(), trace.targets().end());
  return trace.Finish(name, arguments, results, std::move(targets));
}

TFI_COMMAND(function_body, "trace, name, arguments, results, targets", NewBody);
TFI_COMMAND(is_stateful, "body", [](const FunctionPtr& body) { return EffectsOf(*body).any(); });
TFI_COMMAND(function, "body, captures", [](const FunctionPtr& body, const Values& captures) {
  return std::make_shared<Function>(body, captures);
});
TFI_COMMAND(call, "function, arguments",
            [](Function& function, const Values& arguments) { return function.Call(arguments); });

// With `keeps`, the tape keeps its record even if it is not persistent.
OptionalValues TapeGradient(std::shared_ptr<Tape> tape, const Values& targets,
                            const Values& sources, const OptionalValues& seeds, bool keeps) {
  Require(seeds.values.size() == targets.size(), "there are ", targets.size(), " targets, but ",
          seeds.values.size(), " output gradients");
  if (keeps) tape = std::make_shared<Tape>(*tape);
  return {GradientParts(tape->Gradient(Dispatcher(), targets, sources, seeds.values))};
}

TFI_COMMAND(tape, "persistent, watch_accessed_variables",
            [](bool persistent, bool watch_accessed_variables) {
              return std::make_shared<Tape>(persistent, watch_accessed_variables);
            });
TFI_COMMAND(set_recording, "tape, recording", [](std::shared_ptr<Tape> tape, bool recording) {
  recording ? StartRecording(tape) : StopRecording(*tape);
});
TFI_COMMAND(watch, "tape, value", [](Tape& tape, const Value& value) { tape.Watch(value); });
TFI_COMMAND(watched_variables, "tape", [](Tape& tape) {
  return Ints(tape.watched_variables().begin(), tape.watched_variables().end());
});
TFI_COMMAND(gradient, "tape, targets, sources, seeds, keeps", TapeGradient);

}  // namespace
}  // namespace tf
