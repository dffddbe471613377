// IdentityN, which carries a custom gradient in a graph. Its inputs are then the results, the
// values that get gradients, and what `_gradient` captures. That function takes a gradient for each
// result and then those captures. `_gradient_inputs` has the input for each gradient that it
// returns.

#include "tensorflow/core/runtime/function.h"

namespace tf {
namespace {

void IdentityNShape(ShapeContext& c) {
  for (int i = 0; i < c.num_inputs(); ++i) {
    c.set_output(i, c.input(i));
    c.set_contents(i, c.contents(i));
  }
}

void IdentityNGradient(GradientContext& c) {
  if (const std::string& why = c.attr("_gradient_error").AsString(); !why.empty()) {
    Throw(Code::kNotFound, Cause::kNoGradient, {why});
  }
  const std::vector<FunctionPtr>& custom = c.attr("_gradient").AsFunctions();
  if (custom.empty()) {
    for (int i = 0; i < c.num_inputs(); ++i) c.SetRaw(i, c.raw_grad(i));
    return;
  }
  const int64_t results = c.attr("_results").AsInt();
  const int64_t captures = std::ssize(custom[0]->arguments) - results;
  const Ints& receivers = c.attr("_gradient_inputs").AsInts();
  Require(results >= 0 && captures >= 0 && results + captures <= c.num_inputs() &&
              receivers.size() == custom[0]->results.size(),
          "the custom gradient does not fit the op");
  Values arguments;
  for (int i = 0; i < results; ++i) arguments.push_back(c.grad(i).value());
  for (int i = c.num_inputs() - static_cast<int>(captures); i < c.num_inputs(); ++i) {
    arguments.push_back(c.input(i).value());
  }
  Emitter& emitter = c.input().emitter();
  const Values gradients = Inline(emitter, *custom[0], arguments);
  for (size_t i = 0; i < receivers.size(); ++i) {
    Require(receivers[i] >= 0 && receivers[i] < c.num_inputs(), "there is no input ", receivers[i]);
    c.Set(static_cast<int>(receivers[i]), {emitter, gradients[i]});
  }
}

TF_REGISTER_OP(IdentityN, .inputs = "input: T", .outputs = "output: T",
               .attrs =
                   "T: list(type); _gradient: list(func) = []; _results: int = 0; "
                   "_gradient_inputs: list(int) = []; _gradient_error: string = ''",
               .shape = IdentityNShape, .doc = "Returns its inputs.");
TF_REGISTER_KERNEL(IdentityN, kCpu,
                   [](KernelContext& c) {
                     for (int i = 0; i < c.num_inputs(); ++i) c.set_output(i, c.input(i));
                   },
                   {.all_types = true});
TF_REGISTER_GRADIENT(IdentityN, IdentityNGradient);

}  // namespace
}  // namespace tf
