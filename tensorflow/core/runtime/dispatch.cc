#include "tensorflow/core/runtime/dispatch.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <utility>
#include <vector>

#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"
#include "tensorflow/core/runtime/residuals.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

struct Level {
  std::shared_ptr<Trace> trace;
  std::vector<std::shared_ptr<Tape>> tapes;
};

struct DefaultTrace {
  std::mutex mutex;
  std::shared_ptr<Trace> trace;
};

DefaultTrace& Default() {
  static auto* shared = new DefaultTrace;
  return *shared;
}

std::atomic<int> default_version{0};

std::vector<Level>& Levels() {
  thread_local struct {
    std::vector<Level> levels = std::vector<Level>(1);
    int version = 0;
  } stack;
  if (stack.version != default_version.load(std::memory_order_relaxed)) [[unlikely]] {
    std::shared_ptr<Trace> replaced;  // It is freed without the lock.
    std::lock_guard lock(Default().mutex);
    replaced = std::exchange(stack.levels.front().trace, Default().trace);
    stack.version = default_version;
  }
  return stack.levels;
}

thread_local std::string current_device;
std::atomic<const ForeignDevices*> foreign_devices = nullptr;

class DispatchEmitter final : public Emitter {
 public:
  Values Emit(const Op& op, std::span<const Value> inputs, const Attrs& attrs) override {
    return Dispatch(op, inputs, attrs);
  }
  Value Constant(Tensor tensor) override { return MakeConstant(std::move(tensor)); }
};

// The `operands` of foreign inputs have no values yet.
Values RunEagerly(const OpCall& call, std::span<const Value> inputs, std::span<Operand> operands) {
  if (const ForeignDevices* devices = foreign_devices.load(std::memory_order_acquire)) {
    if (std::optional<Values> outputs = devices->Run(call, inputs, current_device)) return *outputs;
    for (size_t i = 0; i < inputs.size(); ++i) operands[i] = Handle::Of(inputs[i]).tensor();
  }
  return Execute(call, operands, current_device);
}

Values Apply(const Op& op, std::span<const Value> inputs, const Attrs& attrs, std::string_view name,
             NodeOptions options) {
  if (Trace* trace = CurrentTrace()) {
    CheckInScope(inputs);
    const AppliedOp applied = trace->AddOp(op, inputs, attrs, name,
                                           options.device.empty() ? current_device : options.device,
                                           std::move(options.control_inputs));
    Record(applied);
    return applied.outputs;
  }
  std::vector<Operand> operands;
  operands.reserve(inputs.size());
  for (const Value& input : inputs) {
    const Handle& handle = Handle::Of(input);
    operands.push_back(handle.foreign() ? handle.operand() : handle.tensor());
  }
  OpCall call(op, operands, attrs);
  Values outputs = RunEagerly(call, inputs, operands);
  if (WouldRecord(inputs)) Record({std::move(call), Values(inputs.begin(), inputs.end()), outputs});
  return outputs;
}

// Whether a branch or loop should return its residuals, because a gradient may want them and cannot
// have it run again. Without a tape, no loop that updates variables pays for that.
bool KeepsResiduals(const OpCall& call, std::span<const Value> inputs) {
  const Effects effects = EffectsOf(call);
  if (WouldRecord(inputs)) return effects.any();
  const Trace* trace = CurrentTrace();
  return trace != nullptr && trace->kind() != Trace::Kind::kFunction && !effects.repeatable() &&
         !effects.has(Effect::kWrite) && std::ranges::any_of(inputs, [](const Value& input) {
           return CarriesGradient(input->operand().dtype);
         });
}

}  // namespace

Values Dispatch(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                std::string_view name, NodeOptions options) {
  if (op.slow && FunctionalKind(op) != Functional::kNo) {
    std::vector<Operand> operands;
    for (const Value& input : inputs) operands.push_back(input->operand());
    const OpCall call(op, operands, attrs);
    const size_t count = call.InferOutputs(operands, /*for_graph=*/true).size();
    if (KeepsResiduals(call, inputs)) {
      if (const auto extended = AddResiduals(Dispatcher(), call, inputs)) {
        Values outputs = Apply(op, extended->inputs, extended->attrs, name, std::move(options));
        outputs.resize(count);
        return outputs;
      }
    }
  }
  return Apply(op, inputs, attrs, name, std::move(options));
}

Value MakeConstant(Tensor tensor, std::string_view name) {
  if (CurrentTrace() == nullptr) {
    if (const ForeignDevices* devices = foreign_devices.load(std::memory_order_acquire)) {
      if (Value copy = devices->CopyTo(current_device, Handle::Eager(tensor))) return copy;
    }
    if (!current_device.empty() && UsesGpu() && !MayBeRemote(current_device))
      tensor = PlaceValue(tensor, current_device);
    return Handle::Eager(std::move(tensor));
  }
  return Dispatch(FindOp("Const"), {}, {{"dtype", tensor.dtype()}, {"value", tensor}}, name)
      .front();
}

Emitter& Dispatcher() {
  static DispatchEmitter* emitter = new DispatchEmitter;
  return *emitter;
}

void SetForeignDevices(const ForeignDevices* devices) { foreign_devices = devices; }

const std::string& CurrentDevice() { return current_device; }

void SetCurrentDevice(std::string device) { current_device = std::move(device); }

Trace* CurrentTrace() { return Levels().back().trace.get(); }

Trace* TraceOutsideFunctions() {
  auto level = Levels().rbegin();
  while (level->trace != nullptr && level->trace->kind() != Trace::Kind::kGraph) ++level;
  return level->trace.get();
}

void SetDefaultTrace(std::shared_ptr<Trace> trace) {
  Require(trace == nullptr || trace->kind() == Trace::Kind::kGraph,
          "a function cannot be the default");
  std::lock_guard lock(Default().mutex);
  std::swap(Default().trace, trace);
  ++default_version;
}

void PushTrace(std::shared_ptr<Trace> trace) { Levels().push_back({std::move(trace), {}}); }

void PopTrace() {
  if (Levels().size() == 1) Fail(Code::kFailedPrecondition, "nothing is being traced");
  Levels().pop_back();
}

void CheckInScope(std::span<const Value> values) {
  for (const Value& value : values) {
    const Handle& handle = Handle::Of(value);
    const auto owns = [&](const Level& level) { return level.trace.get() == handle.trace(); };
    if (handle.trace() != nullptr && std::ranges::none_of(Levels(), owns)) handle.FailOutOfScope();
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

void Record(AppliedOp applied, const CustomGradient& custom) {
  const auto shared = std::make_shared<const AppliedOp>(std::move(applied));
  for (const auto& tape : Levels().back().tapes) {
    if (tape->TracksAny(shared->inputs)) tape->Record(shared, custom);
  }
}

}  // namespace tf
