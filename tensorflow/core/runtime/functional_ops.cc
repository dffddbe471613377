// The ops that call functions: calls, branches and loops.

#include <utility>

#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

// The most that is true of both.
Shape Common(const Shape& a, const Shape& b) {
  if (!a.has_rank() || a.rank() != b.rank()) return Shape::Unknown();
  Ints dims = a.dims();
  for (int i = 0; i < a.rank(); ++i) dims[i] = a[i] == b[i] ? a[i] : kUnknownDim;
  return Shape(std::move(dims));
}

void CheckTypes(const FunctionBody& body, const char* verb, const std::vector<Edge>& edges,
                const std::vector<DType>& types) {
  Require(edges.size() == types.size(), "function '", body.name, "' ", verb, " ", edges.size(),
          " tensors, not ", types.size());
  for (size_t i = 0; i < edges.size(); ++i) {
    if (edges[i].spec().dtype == types[i]) continue;
    Throw(Code::kInvalidArgument, Cause::kType,
          {"function '", body.name, "' ", verb, " ", edges[i].spec().dtype, " at position ", i,
           ", not ", types[i]});
  }
}

Shape Refine(ShapeContext& c, int output, const Shape& shape) {
  const std::vector<Shape>& stated = c.attr("output_shapes").AsShapes();
  Require(stated.empty() || std::ssize(stated) == c.num_outputs(),
          "output_shapes must be empty, or have a shape for each output");
  return stated.empty() ? shape : Merge(shape, stated[output]);
}

void BranchesShape(ShapeContext& c) {
  const Functional kind = FunctionalKind(c.call().op());
  if (kind == Functional::kCase) c.InputOfRank(0, 0);
  const std::vector<FunctionPtr> branches = FunctionsOf(c.call());
  Require(!branches.empty(), "there must be at least one branch");
  for (const FunctionPtr& branch : branches) {
    CheckTypes(*branch, "takes", branch->arguments, c.attr("Tin").AsTypes());
    CheckTypes(*branch, "returns", branch->results, c.attr("Tout").AsTypes());
  }
  for (int i = 0; i < c.num_outputs(); ++i) {
    TensorSpec all = branches[0]->results[i].spec();
    for (const FunctionPtr& branch : branches) {
      const TensorSpec& spec = branch->results[i].spec();
      all.shape = Common(all.shape, spec.shape);
      all.contents.shape = Common(all.contents.shape, spec.contents.shape);
    }
    c.set_output(i, kind == Functional::kCall ? all.shape : Refine(c, i, all.shape));
    c.set_contents(i, all.contents);
  }
}

void WhileShape(ShapeContext& c) {
  const FunctionBody &cond = *c.attr("cond").AsFunction(), &body = *c.attr("body").AsFunction();
  const std::vector<DType>& types = c.attr("T").AsTypes();
  CheckTypes(cond, "takes", cond.arguments, types);
  CheckTypes(body, "takes", body.arguments, types);
  CheckTypes(body, "returns", body.results, types);
  Require(cond.results.size() == 1, "the condition of a loop must return one tensor");
  for (int i = 0; i < c.num_outputs(); ++i) {
    // The condition sees the last values too, so they fit its arguments.
    const bool is_constant = body.results[i] == body.arguments[i];
    c.set_output(i, Refine(c, i, is_constant ? c.input(i) : cond.arguments[i].spec().shape));
    if (is_constant) c.set_contents(i, c.contents(i));
  }
}

bool IsTrue(const Tensor& x) {
  if (x.shape().rank() > 0) return x.size() > 0;
  return x.dtype() == DType::kString ? !x.string().empty() : x.ToDouble() != 0;
}

std::vector<Tensor> Inputs(const KernelContext& c, int first) {
  std::vector<Tensor> tensors;
  for (int i = first; i < c.num_inputs(); ++i) tensors.push_back(c.input(i));
  return tensors;
}

void SetOutputs(KernelContext& c, std::vector<Tensor> tensors) {
  for (int i = 0; i < c.num_outputs(); ++i) {
    Require(c.output_spec(i).shape.CompatibleWith(tensors[i].shape()), "output ", i, " has shape ",
            tensors[i].shape(), ", not ", c.output_spec(i).shape);
    c.set_output(i, std::move(tensors[i]));
  }
}

void Call(KernelContext& c) {
  SetOutputs(c, RunFunction(*c.attr("f").AsFunction(), Inputs(c, 0), c.site()));
}

void If(KernelContext& c) {
  const AttrValue& branch = c.attr(IsTrue(c.input(0)) ? "then_branch" : "else_branch");
  SetOutputs(c, RunFunction(*branch.AsFunction(), Inputs(c, 1), c.site()));
}

void Case(KernelContext& c) {
  const std::vector<FunctionPtr>& branches = c.attr("branches").AsFunctions();
  const int64_t index = c.input(0).ToInt();
  const FunctionPtr& branch =
      index >= 0 && index < std::ssize(branches) ? branches[index] : branches.back();
  SetOutputs(c, RunFunction(*branch, Inputs(c, 1), c.site()));
}

void While(KernelContext& c) {
  const FunctionBody &cond = *c.attr("cond").AsFunction(), &body = *c.attr("body").AsFunction();
  std::vector<Tensor> state = Inputs(c, 0);
  // An eager loop needs a context of its own, or no round would last long enough to be interrupted.
  RunContext own;
  KernelSite site = c.site();
  if (site.run == nullptr) site.run = &own;
  while (true) {
    CheckInterrupt(site);
    if (!IsTrue(RunFunction(cond, state, site).front())) break;
    state = RunFunction(body, std::move(state), site);
  }
  SetOutputs(c, std::move(state));
}

#define FUNCTIONAL_OPS(stateless, stateful, kernel, summary, ...)                                  \
  TF_REGISTER_OP(stateless, __VA_ARGS__, .slow = true, .doc = summary " It has no side effects."); \
  TF_REGISTER_OP(stateful, __VA_ARGS__, .effect = Effect::kOrdered, .slow = true, .doc = summary); \
  TF_REGISTER_KERNEL(stateless, kCpu, kernel, {.all_types = true});                                \
  TF_REGISTER_KERNEL(stateful, kCpu, kernel, {.all_types = true})

FUNCTIONAL_OPS(PartitionedCall, StatefulPartitionedCall, Call, "Calls a function.",
               .inputs = "args: Tin", .outputs = "output: Tout",
               .attrs =
                   "Tin: list(type); Tout: list(type); f: func; config: string = ''; "
                   "config_proto: string = ''; executor_type: string = ''",
               .shape = BranchesShape);

FUNCTIONAL_OPS(StatelessIf, If, If, "Calls one of two functions.",
               .inputs = "cond: Tcond; input: Tin", .outputs = "output: Tout",
               .attrs =
                   "Tcond: numeric|bool|string; Tin: list(type); Tout: list(type); "
                   "then_branch: func; else_branch: func; output_shapes: list(shape) = []",
               .shape = BranchesShape);

FUNCTIONAL_OPS(StatelessCase, Case, Case, "Calls the function at an index, or else the last one.",
               .inputs = "branch_index: int32; input: Tin", .outputs = "output: Tout",
               .attrs =
                   "Tin: list(type); Tout: list(type); branches: list(func); "
                   "output_shapes: list(shape) = []",
               .shape = BranchesShape);

FUNCTIONAL_OPS(StatelessWhile, While, While, "Applies a function for as long as a condition holds.",
               .inputs = "input: T", .outputs = "output: T",
               .attrs =
                   "T: list(type); cond: func; body: func; output_shapes: list(shape) = []; "
                   "parallel_iterations: int = 10",
               .shape = WhileShape);

}  // namespace
}  // namespace tf
