// The op through which a GraphDef or a C program calls a function's gradient.

#include <memory>
#include <utility>

#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/graph_gradients.h"

namespace tf {
namespace {

// The inputs are the function's arguments, and then a gradient for each of its results.
void GradientShape(ShapeContext& c) {
  const FunctionBody& body = *c.attr("f").AsFunction();
  std::vector<DType> types;
  for (const Edge argument : body.arguments) types.push_back(argument.spec().dtype);
  Require(c.attr("Tout").AsTypes() == types, "Tout must be the types of the arguments of '",
          body.name, "'");
  for (const Edge result : body.results) types.push_back(result.spec().dtype);
  Require(c.attr("Tin").AsTypes() == types,
          "Tin must be the types of the arguments and results of '", body.name, "'");
  for (int i = 0; i < c.num_outputs(); ++i) c.set_output(i, c.input(i));
}

std::shared_ptr<FunctionBody> Differentiate(const FunctionBody& body) {
  const auto trace = std::make_shared<Trace>(Trace::Kind::kWrapped);
  TraceEmitter emitter(trace);
  Values inputs, seeds;
  for (const Edge argument : body.arguments)
    inputs.push_back(trace->AddArgument(argument.operand()));
  for (const Edge result : body.results) seeds.push_back(trace->AddArgument(result.operand()));
  Values gradients =
      Dense(SymbolicGradients(emitter, *trace, Inline(emitter, body, inputs), inputs, seeds));
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (gradients[i] == nullptr)
      gradients[i] = Emit("ZerosLike", {Expr(emitter, inputs[i])}).value();
  }
  inputs.insert(inputs.end(), seeds.begin(), seeds.end());
  return std::const_pointer_cast<FunctionBody>(
      trace->Finish(body.name + "_gradient", inputs, gradients, {}));
}

void Gradient(KernelContext& c) {
  const FunctionBody& body = *c.attr("f").AsFunction();
  const FunctionPtr gradient = body.gradient != nullptr
                                   ? body.gradient
                                   : c.State<FunctionBody>([&] { return Differentiate(body); });
  std::vector<Tensor> inputs;
  for (int i = 0; i < c.num_inputs(); ++i) inputs.push_back(c.input(i));
  Require(gradient->arguments.size() == inputs.size() &&
              std::ssize(gradient->results) == c.num_outputs(),
          "'", gradient->name, "' does not fit as the gradient of '", body.name, "'");
  std::vector<Tensor> outputs = RunFunction(*gradient, std::move(inputs), c.site());
  for (int i = 0; i < c.num_outputs(); ++i) {
    Require(outputs[i].dtype() == c.input_type(i) && outputs[i].shape() == c.input(i).shape(),
            "gradient ", i, " of '", body.name, "' does not have its argument's type and shape");
    c.set_output(i, std::move(outputs[i]));
  }
}

TF_REGISTER_OP(
    SymbolicGradient, .inputs = "input: Tin", .outputs = "output: Tout",
    .attrs = "Tin: list(type); Tout: list(type); f: func", .shape = GradientShape,
    .effect = Effect::kVaries, .slow = true,
    .doc = "Returns a function's gradient, given its arguments and its results' gradients.");
TF_REGISTER_KERNEL(SymbolicGradient, kCpu, Gradient, {.all_types = true});

}  // namespace
}  // namespace tf
