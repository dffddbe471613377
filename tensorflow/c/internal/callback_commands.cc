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

TFI_COMMAND(wrap_object, "held", [](const Datum& held) {
  return Tensor(DType::kVariant, Shape(), std::make_shared<HostBuffer>(held));
});
TFI_COMMAND(unwrap_object, "variant", [](const Tensor& variant) { return HostObjectOf(variant); });

// `backward` turns gradients of the results into gradients of the inputs. Returns new values for
// the results, which the tapes know only that way.
Values RecordCustom(const std::vector<Tensor>& results, const Values& inputs,
                    const Callback& backward) {
  Values outputs;
  for (const Tensor& result : results) outputs.push_back(Handle::Eager(result));
  Record({OpCall(FindOp("NoOp"), {}, {}), inputs, outputs},
         [backward, count = inputs.size()](const Values& gradients) {
           const Values found = backward.Call({gradients}).AsValues();
           Require(found.size() == count, "a custom gradient must return ", count, " values");
           return found;
         });
  return outputs;
}
TFI_COMMAND(record_custom, "results, inputs, backward", RecordCustom);

}  // namespace
}  // namespace tf
