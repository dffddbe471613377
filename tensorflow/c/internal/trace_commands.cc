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
TFI_COMMAND(variable, [](const Datum& args) -> Datum {
  const Tensor value = Evaluate(args[0].AsValue());
  Tensor handle;
  if (MayBeRemote(CurrentDevice())) {
    const Attrs attrs{{"dtype", value.dtype()}, {"shape", args[2].AsShape()}};
    const Values made = Execute(OpCall(FindOp("VarHandleOp"), {}, attrs), {}, CurrentDevice());
    handle = Handle::Of(made[0]).tensor();
    const Operand inputs[] = {handle, value};
    Execute(OpCall(FindOp("AssignVariableOp"), inputs, {}), inputs, CurrentDevice());
  } else {
    handle = Variable::NewHandle(value.dtype(), args[2].AsShape());
    Variable::FromHandle(handle).Assign(PlaceValue(value, CurrentDevice()));
  }
  return Handle::Eager(std::move(handle), /*trainable=*/args[1].AsBool());
});
TFI_COMMAND(mark_trainable, [](const Datum& args) -> Datum {
  const Value value = args[0].AsValue();
  const Handle& handle = Handle::Of(value);
  Require(handle.trace() != nullptr, "the handle must be symbolic");
  return Value(std::make_shared<Handle>(
      Tensor(), args[1].AsBool(), handle.trace()->shared_from_this(), handle.edge(), handle.id()));
});
TFI_COMMAND(evaluate,
            [](const Datum& args) -> Datum { return Handle::Eager(Evaluate(args[0].AsValue())); });

// Takes a name, and a value to be like or a type and a shape.
TFI_COMMAND(add_argument, [](const Datum& args) -> Datum {
  Trace& trace = *args[0].AsObject<Trace>();
  if (args.AsList().size() == 3) {
    return trace.AddArgument(args[2].AsValue()->operand(), args[1].AsString());
  }
  return trace.AddArgument(TensorSpec{args[2].AsType(), args[3].AsShape()}, args[1].AsString());
});
// Captures what the results need. Returns each captured value with its placeholder.
TFI_COMMAND(captures, [](const Datum& args) -> Datum {
  Trace& trace = *args[0].AsObject<Trace>();
  CheckInScope(args[1].AsValues());
  for (const Value& result : args[1].AsValues()) trace.EdgeFor(result);
  Datum::List pairs;
  for (const auto& [value, placeholder] : trace.captures()) {
    pairs.push_back(Values{value, trace.ValueOf(placeholder)});
  }
  return pairs;
});
// Takes a name, arguments, results and further targets.
TFI_COMMAND(function_body, [](const Datum& args) {
  Trace& trace = *args[0].AsObject<Trace>();
  std::vector<const Node*> targets = NodesFromDatum(trace, args[4]);
  targets.insert(targets.end(), trace.targets().begin(), trace.targets().end());
  return Datum::Object(
      trace.Finish(args[1].AsString(), args[2].AsValues(), args[3].AsValues(), std::move(targets)));
});
TFI_COMMAND(is_stateful, [](const Datum& args) -> Datum {
  return EffectsOf(*args[0].AsObject<const FunctionBody>()).any();
});
TFI_COMMAND(function, [](const Datum& args) {
  return Datum::Object(
      std::make_shared<Function>(args[0].AsObject<const FunctionBody>(), args[1].AsValues()));
});
TFI_COMMAND(call, [](const Datum& args) -> Datum {
  return args[0].AsObject<Function>()->Call(args[1].AsValues());
});

TFI_COMMAND(tape, [](const Datum& args) {
  return Datum::Object(std::make_shared<Tape>(args[0].AsBool(), args[1].AsBool()));
});
TFI_COMMAND(set_recording, [](const Datum& args) -> Datum {
  const auto tape = args[0].AsObject<Tape>();
  args[1].AsBool() ? StartRecording(tape) : StopRecording(*tape);
  return {};
});
TFI_COMMAND(watch, [](const Datum& args) -> Datum {
  args[0].AsObject<Tape>()->Watch(args[1].AsValue());
  return {};
});
TFI_COMMAND(watched_variables, [](const Datum& args) -> Datum {
  const auto& ids = args[0].AsObject<Tape>()->watched_variables();
  return Ints(ids.begin(), ids.end());
});
TFI_COMMAND(gradient, [](const Datum& args) -> Datum {
  const Values targets = args[1].AsValues(), seeds = args[3].AsValues();
  Require(seeds.size() == targets.size(), "there are ", targets.size(), " targets, but ",
          seeds.size(), " output gradients");
  auto tape = args[0].AsObject<Tape>();
  if (args[4].AsBool()) tape = std::make_shared<Tape>(*tape);  // The original keeps its record.
  return tape->Gradient(Dispatcher(), targets, args[2].AsValues(), seeds);
});

}  // namespace
}  // namespace tf
