// The gradients of calls, branches and loops. residuals.h tells where they get their values.

#include <algorithm>
#include <set>
#include <utility>

#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/residuals.h"
#include "tensorflow/core/runtime/tape.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

using Mask = std::vector<bool>;

Value Emit1(Emitter& emitter, const char* op, const Values& inputs, const Attrs& attrs = {}) {
  return emitter.Emit(FindOp(op), inputs, attrs)[0];
}

// A gradient of zero. That of a resource is like the variable's value.
Value ZeroGradient(Emitter& emitter, const Value& of) {
  const Operand operand = of->operand();
  if (operand.dtype != DType::kResource) return Emit1(emitter, "ZerosLike", {of});
  Require(operand.contents != nullptr && IsFloating(PartType(operand.contents->dtype)),
          "a gradient is needed for a variable whose type is unknown or not floating");
  const Shape& shape = operand.contents->shape;
  const Value sizes = shape.fully_defined()
                          ? emitter.Constant(Tensor::FromInts(DType::kInt64, shape.dims()))
                          : Emit1(emitter, "VariableShape", {of});
  return Emit1(emitter, "Fill",
               {sizes, emitter.Constant(Tensor::Scalar(operand.contents->dtype, 0))});
}

// A backward function under construction.
class Builder : public TraceEmitter {
 public:
  Builder() : TraceEmitter(std::make_shared<Trace>(Trace::Kind::kFunction)) {}

  Value Argument(const Operand& like) { return arguments_.emplace_back(trace().AddArgument(like)); }

  FunctionPtr Finish(std::string name, const Values& results) {
    return trace().Finish(std::move(name), arguments_, results, trace().targets());
  }

  // Emits `body` again, less the nodes whose outputs are `saved`, and then its gradient for the
  // `wanted` arguments. A null seed is no seed.
  Values Backward(const FunctionBody& body, const Values& arguments, const Mask& wanted,
                  const std::map<Edge, Value>& saved, const Values& seeds) {
    Tape tape(/*persistent=*/false, /*watch_trainable=*/false);
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (wanted[i]) tape.Watch(arguments[i]);
    }
    const Replay replay(body, arguments, [&](const Node& node, const Values& inputs) {
      const bool tracked = tape.TracksAny(inputs);
      AppliedOp applied =
          EffectsOf(node.call).any() ? Restore(node, inputs, saved) : Repeat(node, inputs, tracked);
      const Values outputs = applied.outputs;
      if (tracked) tape.Record(std::make_shared<AppliedOp>(std::move(applied)));
      return outputs;
    });
    Values targets, given;
    for (size_t i = 0; i < seeds.size(); ++i) {
      if (seeds[i] == nullptr) continue;
      targets.push_back(replay[body.results[i]]);
      given.push_back(seeds[i]);
    }
    return Dense(tape.Gradient(*this, targets, arguments, given));
  }

 private:
  AppliedOp Repeat(const Node& node, const Values& inputs, bool tracked) {
    std::optional<ExtendedCall> call;
    if (tracked) call = AddResiduals(*this, node.call, inputs);
    return trace().AddOp(node.call.op(), call ? call->inputs : inputs,
                         call ? call->attrs : node.call.attrs(), node.name, node.device);
  }

  AppliedOp Restore(const Node& node, const Values& inputs, const std::map<Edge, Value>& saved) {
    AppliedOp applied{node.call, inputs, {}};
    for (int i = 0; i < std::ssize(node.outputs); ++i) {
      if (node.outputs[i].dtype != DType::kResource) {
        applied.outputs.push_back(saved.at({&node, i}));
      } else if (FunctionalKind(node.call.op()) == Functional::kWhile) {
        applied.outputs.push_back(Emit1(*this, "Identity", {inputs[i]}));
      } else {  // Finish fails if the gradient needs it.
        applied.outputs.push_back(trace().AddArgument(node.outputs[i], node.name));
      }
    }
    return applied;
  }

  Values arguments_;
};

// The forward op, in a form that returns its residuals.
AppliedOp Forward(Emitter& emitter, const AppliedOp& applied) {
  const std::optional<ExtendedCall> again = AddResiduals(emitter, applied.call, applied.inputs);
  if (!again) return applied;
  Require(EffectsOf(applied.call).repeatable(), "this ", applied.call.op().name,
          " has random or other side effects and has not kept its intermediate values, so "
          "tf.gradients cannot differentiate it. Use a tf.GradientTape");
  std::vector<Operand> operands;
  for (const Value& input : again->inputs) operands.push_back(input->operand());
  return {OpCall(applied.call.op(), operands, again->attrs), again->inputs,
          emitter.Emit(applied.call.op(), again->inputs, again->attrs)};
}

void BranchesGradient(GradientContext& c, Emitter& emitter, const AppliedOp& forward) {
  const Functional kind = FunctionalKind(forward.call.op());
  const int first = kind == Functional::kCall ? 0 : 1;  // The predicate or index is no argument.
  const std::vector<FunctionPtr> branches = FunctionsOf(forward.call);
  Mask wanted;
  for (int i = first; i < c.num_inputs(); ++i) wanted.push_back(c.needs(i));

  // The backward branches take the forward ones' arguments, their results, and gradients of those.
  Values inputs = forward.inputs;
  inputs.insert(inputs.end(), forward.outputs.begin(), forward.outputs.end());
  for (int i = 0; i < c.num_outputs(); ++i) {
    if (c.has_grad(i)) inputs.push_back(c.grad(i).value());
  }
  std::vector<Builder> builders(branches.size());
  std::vector<Values> arguments(branches.size()), gradients;
  for (size_t b = 0; b < branches.size(); ++b) {
    Builder& builder = builders[b];
    for (int i = first; i < c.num_inputs(); ++i) {
      arguments[b].push_back(builder.Argument(inputs[i]->operand()));
    }
    std::map<Edge, Value> saved;
    for (const Edge result : branches[b]->results)
      saved[result] = builder.Argument(result.operand());
    Values seeds(c.num_outputs());
    for (int i = 0; i < c.num_outputs(); ++i) {
      if (c.has_grad(i)) seeds[i] = builder.Argument(c.grad(i).value()->operand());
    }
    gradients.push_back(builder.Backward(*branches[b], arguments[b], wanted, saved, seeds));
  }

  std::vector<int> reached;
  for (int i = 0; i < std::ssize(wanted); ++i) {
    if (std::ranges::any_of(gradients, [&](const Values& of) { return of[i] != nullptr; })) {
      reached.push_back(i);
    }
  }
  if (reached.empty()) return;
  std::vector<FunctionPtr> backward;
  Effects effects;
  for (size_t b = 0; b < branches.size(); ++b) {
    Values results;
    for (const int i : reached) {
      results.push_back(gradients[b][i] != nullptr ? gradients[b][i]
                                                   : ZeroGradient(builders[b], arguments[b][i]));
    }
    backward.push_back(builders[b].Finish(branches[b]->name + "_grad", results));
    effects.Add(EffectsOf(*backward.back()));
  }
  std::vector<DType> types;
  for (const Edge result : backward[0]->results) types.push_back(result.spec().dtype);
  Attrs attrs = forward.call.attrs();
  std::erase_if(attrs, [](const Attr& attr) {
    return attr.name == "Tin" || attr.name == "Tout" || attr.name == "output_shapes";
  });
  attrs.push_back({"Tout", std::move(types)});
  SetBranches(attrs, backward);
  const Values outputs = emitter.Emit(FunctionalOp(kind, effects.any()), inputs, attrs);
  for (size_t k = 0; k < reached.size(); ++k) c.Set(first + reached[k], {emitter, outputs[k]});
}

// Extends `marked` to the loop variables that some number of rounds connects with them: those that
// depend on them, or else those on which they depend.
Mask Spread(const FunctionBody& body, Mask marked, bool forwards) {
  std::vector<const Node*> nodes = NodesOf(body);
  if (!forwards) std::ranges::reverse(nodes);
  const std::vector<Edge>& starts = forwards ? body.arguments : body.results;
  const std::vector<Edge>& ends = forwards ? body.results : body.arguments;
  for (Mask before; before != marked;) {
    before = marked;
    std::set<Edge> edges;
    for (size_t i = 0; i < marked.size(); ++i) {
      if (marked[i]) edges.insert(starts[i]);
    }
    for (const Node* node : nodes) {
      std::vector<Edge> from = node->inputs, to;
      for (int i = 0; i < std::ssize(node->outputs); ++i) to.push_back({node, i});
      if (!forwards) std::swap(from, to);
      if (std::ranges::none_of(from, [&](Edge edge) { return edges.contains(edge); })) continue;
      for (const Edge edge : to) {
        if (CarriesGradient(edge.spec().dtype)) edges.insert(edge);
      }
    }
    for (size_t i = 0; i < marked.size(); ++i) marked[i] = marked[i] || edges.contains(ends[i]);
  }
  return marked;
}

// A loop that counts down. Each round takes the last element off each of the forward loop's lists.
void LoopGradient(GradientContext& c, Emitter& emitter, const AppliedOp& forward) {
  const FunctionBody& body = *forward.call.attr("body").AsFunction();
  const size_t count = body.arguments.size();
  Mask needed(count), seeded(count), active(count);
  for (int i = 0; i < c.num_inputs(); ++i) needed[i] = c.needs(i), seeded[i] = c.has_grad(i);
  const Mask dependent = Spread(body, needed, true), influential = Spread(body, seeded, false);
  for (size_t i = 0; i < count; ++i) active[i] = dependent[i] && influential[i];
  if (std::ranges::count(active, true) == 0) return;

  Builder step, more;
  Values initial, results;
  const auto carry = [&](const Value& start, const Operand& like) {
    initial.push_back(start);
    more.Argument(like);
    return step.Argument(like);
  };
  const std::map<int, Edge> lists = Accumulators(body);
  const auto length = [&](const Values& values) {
    return Expr(emitter, Emit1(emitter, "TensorListLength", {values[lists.begin()->first]}));
  };
  const Value rounds = (length(forward.outputs) - length(forward.inputs)).value();
  const Expr left(step, carry(rounds, rounds->operand()));
  results.push_back((left - left.Scalar(1)).value());
  const Expr left_in_cond(more, more.trace().ValueOf({&more.trace().graph().node(0), 0}));

  Values arguments(count), seeds(count);
  std::map<Edge, Value> saved;
  for (const auto& [i, appended] : lists) {
    arguments[i] = carry(forward.outputs[i], forward.outputs[i]->operand());
    const Values popped = step.Emit(FindOp("TensorListPopBack"),
                                    Values{arguments[i], ElementShape(step, appended.spec().shape)},
                                    {{"element_dtype", appended.spec().dtype}});
    results.push_back(popped[0]);
    saved[appended] = popped[1];
  }
  for (size_t i = 0; i < count; ++i) {
    if (arguments[i] != nullptr) continue;
    arguments[i] =
        body.results[i] == body.arguments[i]
            ? results.emplace_back(carry(forward.inputs[i], forward.inputs[i]->operand()))
            : saved.at(body.arguments[i]);
  }
  for (int i = 0; i < std::ssize(active); ++i) {
    if (!active[i]) continue;
    const Value seed = seeded[i] ? c.grad(i).value() : ZeroGradient(emitter, forward.outputs[i]);
    const Operand held = arguments[i]->operand();
    seeds[i] = carry(
        seed, TensorSpec{seed->operand().dtype,
                         held.dtype == DType::kResource ? held.contents->shape : *held.shape});
  }
  const size_t first_gradient = results.size();
  const Values gradients = step.Backward(body, arguments, active, saved, seeds);
  for (size_t i = 0; i < count; ++i) {
    if (!active[i]) continue;
    results.push_back(gradients[i] != nullptr ? gradients[i] : ZeroGradient(step, arguments[i]));
  }

  const FunctionPtr backward = step.Finish(body.name + "_grad", results);
  const FunctionPtr cond = more.Finish(
      body.name + "_grad_cond", {Emit("Greater", {left_in_cond, left_in_cond.Scalar(0)}).value()});
  const Values outputs = emitter.Emit(FunctionalOp(Functional::kWhile, EffectsOf(*backward).any()),
                                      initial, {{"cond", cond}, {"body", backward}});
  auto next = outputs.begin() + first_gradient;
  for (int i = 0; i < c.num_inputs(); ++i) {
    if (active[i]) c.Set(i, {emitter, *next++});
  }
}

void FunctionalGradient(GradientContext& c, Functional kind) {
  Emitter& emitter = c.input().emitter();
  AppliedOp applied = [&] {
    Values inputs, outputs;
    std::vector<Operand> operands;
    for (int i = 0; i < c.num_inputs(); ++i) {
      operands.push_back(inputs.emplace_back(c.input(i).value())->operand());
    }
    for (int i = 0; i < c.num_outputs(); ++i) outputs.push_back(c.output(i).value());
    const Op& op = FunctionalOp(kind, /*stateful=*/true);
    Attrs attrs;
    for (const AttrDef& attr : op.attrs) attrs.push_back({attr.name, c.attr(attr.name)});
    return AppliedOp{OpCall(op, operands, attrs), inputs, outputs};
  }();
  if (kind == Functional::kCall && c.attr("f").AsFunction()->gradient != nullptr) {
    for (int i = 0; i < c.num_outputs(); ++i) applied.inputs.push_back(c.grad(i).value());
    const Values gradients = Inline(emitter, *c.attr("f").AsFunction()->gradient, applied.inputs);
    Require(std::ssize(gradients) == c.num_inputs(), "the gradient function must return ",
            c.num_inputs(), " tensors");
    for (int i = 0; i < c.num_inputs(); ++i) c.Set(i, {emitter, gradients[i]});
    return;
  }
  (kind == Functional::kWhile ? LoopGradient : BranchesGradient)(c, emitter,
                                                                 Forward(emitter, applied));
}

template <Functional kind>
void Gradient(GradientContext& c) {
  FunctionalGradient(c, kind);
}

TF_REGISTER_GRADIENT(PartitionedCall, Gradient<Functional::kCall>);
TF_REGISTER_GRADIENT(StatefulPartitionedCall, Gradient<Functional::kCall>);
TF_REGISTER_GRADIENT(StatelessIf, Gradient<Functional::kIf>);
TF_REGISTER_GRADIENT(If, Gradient<Functional::kIf>);
TF_REGISTER_GRADIENT(StatelessCase, Gradient<Functional::kCase>);
TF_REGISTER_GRADIENT(Case, Gradient<Functional::kCase>);
TF_REGISTER_GRADIENT(StatelessWhile, Gradient<Functional::kWhile>);
TF_REGISTER_GRADIENT(While, Gradient<Functional::kWhile>);

}  // namespace
}  // namespace tf
