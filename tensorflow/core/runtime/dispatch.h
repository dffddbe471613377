// Where a program's ops go. Each thread has a stack of traces, and for each of those (and for the
// eager level beneath them) a set of recording tapes.

#ifndef TENSORFLOW_CORE_RUNTIME_DISPATCH_H_
#define TENSORFLOW_CORE_RUNTIME_DISPATCH_H_

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/gradient.h"
#include "tensorflow/core/runtime/tape.h"

namespace tf {

class Trace;
struct Node;

// For a copy of a node.
struct NodeOptions {
  std::string_view device;  // Empty means the thread's.
  std::vector<const Node*> control_inputs;
};

// Adds the op to the innermost trace, or runs it if there is none, and shows it to the tapes.
Values Dispatch(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                std::string_view name = "", NodeOptions options = {});

// `tensor` as a value: a node in the innermost trace, if there is one.
Value MakeConstant(Tensor tensor, std::string_view name = "");

// Dispatch and MakeConstant, for gradient functions.
Emitter& Dispatcher();

// Devices that run eager ops in a way of their own, on foreign tensors.
class ForeignDevices {
 public:
  virtual ~ForeignDevices() = default;
  // Gives nothing, and does nothing, unless the op belongs on one of them.
  virtual std::optional<Values> Run(const OpCall& call, std::span<const Value> inputs,
                                    std::string_view device) const = 0;
  // Null unless `device` names one of them.
  virtual Value CopyTo(std::string_view device, const Value& value) const = 0;
};

// For Dispatch and MakeConstant. They must live as long as the process.
void SetForeignDevices(const ForeignDevices* devices);

// The device that this thread asks for, such as "/device:GPU:0". Empty leaves the choice.
const std::string& CurrentDevice();
void SetCurrentDevice(std::string device);

// Null when ops run at once.
Trace* CurrentTrace();
// The innermost tf.Graph, or null if ops run at once outside the functions that are being traced.
Trace* TraceOutsideFunctions();
// Null begins a level on which ops run at once.
void PushTrace(std::shared_ptr<Trace> trace);
void PopTrace();
// Sets the trace beneath the stacks of all threads. It is null at first.
void SetDefaultTrace(std::shared_ptr<Trace> trace);

// Fails if a value is symbolic, and its trace is not on this thread's stack.
void CheckInScope(std::span<const Value> values);

// A tape records only at the level where it was started.
void StartRecording(std::shared_ptr<Tape> tape);
void StopRecording(const Tape& tape);

// Whether a tape would record an op with these inputs.
bool WouldRecord(std::span<const Value> inputs);
// Shows the tapes an op that has run.
void Record(AppliedOp applied, const CustomGradient& custom = nullptr);

}  // namespace tf

#endif  // TENSORFLOW_CORE_RUNTIME_DISPATCH_H_
