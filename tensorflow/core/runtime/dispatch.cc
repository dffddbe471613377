#include "tensorflow/core/runtime/dispatch.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

struct Level {
  std::shared_ptr<Trace> trace;
  std::vector<std::shared_ptr<Tape>> tapes;
};

std::vector<Level>& Levels() {
  thread_local std::vector<Level> levels(1);
  return levels;
}

thread_local std::string current_device;

class DispatchEmitter final : public Emitter {
 public:
  Values Emit(const Op& op, std::span<const Value> inputs, const Attrs& attrs) override {
    return Dispatch(op, inputs, attrs);
  }
  Value Constant(Tensor tensor) override { return MakeConstant(std::move(tensor)); }
};

}  // namespace

Values Dispatch(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                std::string_view name) {
  if (Trace* trace = CurrentTrace()) {
    CheckInScope(inputs);
    const AppliedOp applied = trace->AddOp(op, inputs, attrs, name, current_device);
    Record(applied);
    return applied.outputs;
  }
  std::vector<Operand> operands;
  operands.reserve(inputs.size());
  for (const Value& input : inputs) operands.emplace_back(Handle::Of(input).tensor());
  OpCall call(op, operands, attrs);
  Values outputs = Execute(call, operands, current_device);
  if (WouldRecord(inputs)) Record({std::move(call), Values(inputs.begin(), inputs.end()), outputs});
  return outputs;
}

Value MakeConstant(Tensor tensor, std::string_view name) {
  if (CurrentTrace() == nullptr) return Handle::Eager(std::move(tensor));
  return Dispatch(FindOp("Const"), {}, {{"dtype", tensor.dtype()}, {"value", tensor}}, name)
      .front();
}

Emitter& Dispatcher() {
  static DispatchEmitter* emitter = new DispatchEmitter;
  return *emitter;
}

const std::string& CurrentDevice() { return current_device; }

void SetCurrentDevice(std::string device) { current_device = std::move(device); }

Trace* CurrentTrace() { return Levels().back().trace.get(); }

void PushTrace(std::shared_ptr<Trace> trace) { Levels().push_back({std::move(trace), {}}); }

void PopTrace() {
  if (CurrentTrace() == nullptr) Fail(Code::kFailedPrecondition, "nothing is being traced");
  Levels().pop_back();
}

void CheckInScope(std::span<const Value> values) {
  for (const Value& value : values) {
    const Handle& handle = Handle::Of(value);
    const auto owns = [&](const Level& level) { return level.trace.get() == handle.trace(); };
    if (std::ranges::none_of(Levels(), owns)) handle.FailOutOfScope();
  }
}

void StartRecording(std::shared_ptr<Tape> tape) {
  Levels().back().tapes.push_back(std::move(tape));
}

void StopRecording(const Tape& tape) {
  for (Level& level : Levels()) {
    std::erase_if(level.tapes, [&](const auto& other) { return other.get() == &tape; });
  }
}

bool WouldRecord(std::span<const Value> inputs) {
  return std::ranges::any_of(Levels().back().tapes,
                             [&](const auto& tape) { return tape->TracksAny(inputs); });
}

void Record(AppliedOp applied) {
  const auto shared = std::make_shared<const AppliedOp>(std::move(applied));
  for (const auto& tape : Levels().back().tapes) {
    if (tape->TracksAny(shared->inputs)) tape->Record(shared);
  }
}

}  // namespace tf
