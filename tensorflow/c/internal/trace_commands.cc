// Commands for variables, traces, functions and tapes.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

Trace& InnermostTrace() {
  if (CurrentTrace() == nullptr) Fail(Code::kFailedPrecondition, "nothing is being traced");
  return *CurrentTrace();
}

// The variable is initialized at once, even while tracing.
TFI_COMMAND(variable, [](const Datum& args) -> Datum {
  const Tensor value = Evaluate(args[0].AsValue());
  Tensor handle = Variable::NewHandle(value.dtype(), value.shape());
  Variable::FromHandle(handle).Assign(PlaceValue(value, CurrentDevice()));
  return Handle::Eager(std::move(handle), /*trainable=*/args[1].AsBool());
});
TFI_COMMAND(evaluate,
            [](const Datum& args) -> Datum { return Handle::Eager(Evaluate(args[0].AsValue())); });

TFI_COMMAND(push_trace, [](const Datum&) -> Datum {
  PushTrace(std::make_shared<Trace>());
  return {};
});
TFI_COMMAND(pop_trace, [](const Datum&) -> Datum {
  PopTrace();
  return {};
});
TFI_COMMAND(add_argument, [](const Datum& args) -> Datum {
  const Operand like = args[0].AsValue()->operand();
  return InnermostTrace().AddArgument(like.dtype, *like.shape);
});
TFI_COMMAND(function, [](const Datum& args) {
  return Datum::Object(
      std::make_shared<Function>(InnermostTrace().shared_from_this(), args[0].AsValues()));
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
  return args[0].AsObject<Tape>()->Gradient(Dispatcher(), targets, args[2].AsValues(), seeds);
});

}  // namespace
}  // namespace tf
