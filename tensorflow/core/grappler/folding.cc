#include <algorithm>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/grappler/passes.h"

namespace tf::grappler {
namespace {

// A result may be this large, or so many times as large as the inputs.
constexpr int64_t kSmallBytes = 256 << 10;
constexpr int64_t kMaxGrowth = 4;

}  // namespace

std::optional<std::vector<Tensor>> Evaluate(const Draft& draft, int64_t& budget) {
  std::vector<Operand> inputs;
  int64_t input_bytes = 0;
  for (const Edge input : draft.inputs) {
    input_bytes += inputs.emplace_back(*ConstantOf(input)).value->byte_size();
  }
  const int64_t limit = std::min(budget, std::max(kSmallBytes, kMaxGrowth * input_bytes));
  try {
    const OpCall call(*draft.op, inputs, draft.attrs);
    const std::vector<TensorSpec> specs = call.InferOutputs(inputs);
    for (const TensorSpec& spec : specs) {
      if (spec.shape.num_elements() > limit / static_cast<int64_t>(SizeOf(spec.dtype))) {
        return std::nullopt;
      }
    }
    std::vector<Tensor> outputs(specs.size());
    RunKernel(call, inputs, specs, outputs, {.node_name = draft.name, .device = "/device:CPU:0"});
    int64_t bytes = 0;
    for (const Tensor& output : outputs) {
      if (output.buffer() != inputs[0].value->buffer()) bytes += output.byte_size();
    }
    budget -= bytes;
    return bytes <= limit ? std::optional(outputs) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;  // It fails again in each run, after what it waits for.
  }
}

}  // namespace tf::grappler
