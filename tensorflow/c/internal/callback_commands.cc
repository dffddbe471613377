// Calls from the runtime back into the host language: py_function, and custom gradients on a tape.

#include "tensorflow/c/internal/command.h"
#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/runtime/dispatch.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/tape.h"

namespace tf {
namespace {

// A variant that holds an object of the host.
struct HostBuffer final : Buffer {
  explicit HostBuffer(Datum held) : object(std::move(held)) {}
  const Datum object;
};

const Datum& HostObjectOf(const Tensor& variant) {
  const auto* buffer = dynamic_cast<const HostBuffer*>(variant.buffer());
  Require(buffer != nullptr, "the tensor holds no Python object");
  return buffer->object;
}

void CallHost(KernelContext& c) {
  Datum::List arguments;
  for (int i = 0; i < c.num_inputs(); ++i) arguments.push_back(Handle::Eager(c.input(i)));
  const Datum results = HostObjectOf(c.attr("_callback").AsTensor()).Call(std::move(arguments));
  Require(std::ssize(results.AsList()) == c.num_outputs(), "the Python function returned ",
          results.AsList().size(), " values, not ", c.num_outputs());
  for (int i = 0; i < c.num_outputs(); ++i) {
    const Tensor result = Handle::Of(results[i].AsValue()).tensor();
    Require(result.dtype() == c.output_spec(i).dtype, "the Python function returned ",
            result.dtype(), " at position ", i, ", not ", c.output_spec(i).dtype);
    c.set_output(i, result);
  }
}

TF_REGISTER_OP(
    EagerPyFunc, .inputs = "input: Tin", .outputs = "output: Tout",
    .attrs =
        "token: string; is_async: bool = false; Tin: list(type); Tout: list(type); "
        "_callback: tensor",
    .shape = [](ShapeContext&) {}, .effect = Effect::kOrdered, .slow = true,
    .doc = "Calls a Python function of this process. Use tf.py_function.");
TF_REGISTER_KERNEL(EagerPyFunc, kCpu, CallHost, {.all_types = true});

TFI_COMMAND(wrap_object, [](const Datum& args) -> Datum {
  return Handle::Eager(Tensor(DType::kVariant, Shape(), std::make_shared<HostBuffer>(args[0])));
});
TFI_COMMAND(unwrap_object,
            [](const Datum& args) { return HostObjectOf(Handle::Of(args[0].AsValue()).tensor()); });

// Takes results, the values that they depend on, and a function from gradients of the first to
// gradients of the second. Returns new values for the results, which the tapes know only that way.
TFI_COMMAND(record_custom, [](const Datum& args) -> Datum {
  Values outputs;
  for (const Datum& result : args[0].AsList()) {
    outputs.push_back(Handle::Eager(Handle::Of(result.AsValue()).tensor()));
  }
  const Values inputs = args[1].AsValues();
  Record({OpCall(FindOp("NoOp"), {}, {}), inputs, outputs},
         [backward = args[2], count = inputs.size()](const Values& gradients) {
           const Values found = backward.Call({gradients}).AsValues();
           Require(found.size() == count, "a custom gradient must return ", count, " values");
           return found;
         });
  return outputs;
});

}  // namespace
}  // namespace tf
