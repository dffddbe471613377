#include "tensorflow/core/runtime/residuals.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/trace.h"

namespace tf {
namespace {

Value EmptyList(Emitter& emitter, DType dtype) {
  const Value unknown = ElementShape(emitter, Shape::Unknown());
  return emitter.Emit(FindOp("EmptyTensorList"), Values{unknown, unknown},
                      {{"element_dtype", dtype}})[0];
}

bool HasResiduals(const OpCall& call);

bool NeedsResiduals(const Node& node) {
  return FunctionalKind(node.call.op()) != Functional::kNo && EffectsOf(node.call).any() &&
         !HasResiduals(node.call);
}

bool HasInnerResiduals(const FunctionBody& body) {
  return std::ranges::none_of(NodesOf(body),
                              [](const Node* node) { return NeedsResiduals(*node); });
}

// What the op would have to return of this function, and does not.
std::vector<Edge> Missing(const FunctionBody& body, bool is_loop) {
  std::vector<Edge> wanted = EffectOutputs(body), present = body.results;
  if (is_loop) {
    const std::map<int, Edge> lists = Accumulators(body);
    present.clear();
    for (const auto& [position, appended] : lists) present.push_back(appended);
    for (int i = 0; i < std::ssize(body.arguments); ++i) {
      // Some list must count the rounds, even if nothing changes.
      const bool changes = body.results[i] != body.arguments[i] && !lists.contains(i);
      if (changes || (i == 0 && lists.empty())) wanted.push_back(body.arguments[i]);
    }
  }
  std::erase_if(wanted, [&](Edge edge) { return std::ranges::count(present, edge) > 0; });
  return wanted;
}

bool HasResiduals(const OpCall& call) {
  const Functional kind = FunctionalKind(call.op());
  if (kind == Functional::kNo) return true;
  if (kind == Functional::kCall && call.attr("f").AsFunction()->gradient != nullptr) return true;
  const bool is_loop = kind == Functional::kWhile;
  for (const FunctionPtr& body :
       is_loop ? std::vector{call.attr("body").AsFunction()} : FunctionsOf(call)) {
    if (!HasInnerResiduals(*body) || !Missing(*body, is_loop).empty()) return false;
  }
  return true;
}

// A copy of a function, to which arguments and results can be added.
class Copy : public TraceEmitter {
 public:
  explicit Copy(const FunctionBody& body)
      : TraceEmitter(std::make_shared<Trace>(Trace::Kind::kWrapped)), name_(body.name) {
    for (const Edge edge : body.arguments) {
      arguments.push_back(trace().AddArgument(edge.operand(), edge.node->name));
    }
    std::vector<const Node*> copies(body.graph->size());
    const auto copies_of = [&](const std::vector<const Node*>& nodes) {
      std::vector<const Node*> found;
      for (const Node* node : nodes) found.push_back(copies[node->id]);
      std::erase(found, nullptr);
      return found;
    };
    results = Replay(body, arguments, [&](const Node& node, const Values& inputs) {
      const ExtendedCall call = NeedsResiduals(node) ? *AddResiduals(*this, node.call, inputs)
                                                     : ExtendedCall{inputs, node.call.attrs()};
      const AppliedOp applied = trace().AddOp(node.call.op(), call.inputs, call.attrs, node.name,
                                              node.device, copies_of(node.control_inputs));
      copies[node.id] = &trace().graph().node(trace().graph().size() - 1);
      return applied.outputs;
    })[body.results];
    targets_ = copies_of(body.targets);
  }

  FunctionPtr Finish() { return trace().Finish(name_, arguments, results, targets_); }

  Values arguments, results;

 private:
  const std::string name_;
  std::vector<const Node*> targets_;
};

void SetAttr(Attrs& attrs, std::string_view name, const AttrValue& value) {
  for (Attr& attr : attrs) {
    if (attr.name == name) attr.value = value;
  }
}

void ExtendLoop(Emitter& emitter, const OpCall& call, ExtendedCall& extended) {
  Copy cond(*call.attr("cond").AsFunction()), body(*call.attr("body").AsFunction());
  std::vector<DType> types = call.attr("T").AsTypes();
  const TensorSpec list{DType::kVariant, Shape()};
  for (const Edge edge : Missing(*body.Finish(), /*is_loop=*/true)) {
    extended.inputs.push_back(EmptyList(emitter, edge.spec().dtype));
    types.push_back(DType::kVariant);
    cond.arguments.push_back(cond.trace().AddArgument(list));
    body.arguments.push_back(body.trace().AddArgument(list));
    body.results.push_back(body.Emit(FindOp("TensorListPushBack"),
                                     Values{body.arguments.back(), body.trace().ValueOf(edge)},
                                     {})[0]);
  }
  SetAttr(extended.attrs, "T", std::move(types));
  SetAttr(extended.attrs, "cond", cond.Finish());
  SetAttr(extended.attrs, "body", body.Finish());
}

void ExtendBranches(const OpCall& call, ExtendedCall& extended) {
  std::vector<std::unique_ptr<Copy>> copies;
  for (const FunctionPtr& body : FunctionsOf(call)) copies.push_back(std::make_unique<Copy>(*body));
  std::vector<DType> types = call.attr("Tout").AsTypes();
  for (const auto& owner : copies) {
    for (const Edge edge : Missing(*owner->Finish(), /*is_loop=*/false)) {
      const DType dtype = types.emplace_back(edge.spec().dtype);
      for (const auto& copy : copies) {
        copy->results.push_back(copy == owner              ? copy->trace().ValueOf(edge)
                                : dtype == DType::kVariant ? EmptyList(*copy, DType::kFloat32)
                                                           : copy->Constant(Tensor(dtype, {0})));
      }
    }
  }
  std::vector<FunctionPtr> branches;
  for (const auto& copy : copies) branches.push_back(copy->Finish());
  SetAttr(extended.attrs, "Tout", std::move(types));
  SetBranches(extended.attrs, branches);
}

}  // namespace

Value ElementShape(Emitter& emitter, const Shape& shape) {
  return emitter.Constant(shape.has_rank() ? Tensor::FromInts(DType::kInt32, shape.dims())
                                           : Tensor::Scalar(DType::kInt32, -1));
}

void SetBranches(Attrs& attrs, const std::vector<FunctionPtr>& branches) {
  SetAttr(attrs, "f", branches.front());
  SetAttr(attrs, "then_branch", branches.front());
  SetAttr(attrs, "else_branch", branches.back());
  SetAttr(attrs, "branches", branches);
}

std::vector<Edge> EffectOutputs(const FunctionBody& body) {
  std::vector<Edge> edges;
  for (const Node* node : NodesOf(body)) {
    if (!EffectsOf(node->call).any()) continue;
    for (int i = 0; i < std::ssize(node->outputs); ++i) {
      if (node->outputs[i].dtype != DType::kResource) edges.push_back({node, i});
    }
  }
  return edges;
}

std::map<int, Edge> Accumulators(const FunctionBody& body) {
  std::map<Edge, int> uses;
  for (const Edge result : body.results) ++uses[result];
  for (const Node* node : NodesOf(body)) {
    for (const Edge input : node->inputs) ++uses[input];
  }
  std::map<int, Edge> lists;
  for (int i = 0; i < std::ssize(body.results); ++i) {
    const Node& last = *body.results[i].node;
    if (last.call.op().name == "TensorListPushBack" && last.inputs[0] == body.arguments[i] &&
        uses[body.arguments[i]] == 1 && uses[body.results[i]] == 1) {
      lists[i] = last.inputs[1];
    }
  }
  return lists;
}

std::optional<ExtendedCall> AddResiduals(Emitter& emitter, const OpCall& call,
                                         std::span<const Value> inputs) {
  if (HasResiduals(call)) return std::nullopt;
  ExtendedCall extended{Values(inputs.begin(), inputs.end()), call.attrs()};
  const Functional kind = FunctionalKind(call.op());
  kind == Functional::kWhile ? ExtendLoop(emitter, call, extended) : ExtendBranches(call, extended);
  if (kind != Functional::kCall && !call.attr("output_shapes").AsShapes().empty()) {
    std::vector<Shape> shapes = call.attr("output_shapes").AsShapes();
    const std::string_view types = kind == Functional::kWhile ? "T" : "Tout";
    shapes.resize(std::ranges::find(extended.attrs, types, &Attr::name)->value.AsTypes().size(),
                  Shape::Unknown());
    SetAttr(extended.attrs, "output_shapes", std::move(shapes));
  }
  return extended;
}

FunctionPtr WithInnerResiduals(const FunctionPtr& body) {
  return HasInnerResiduals(*body) ? body : Copy(*body).Finish();
}

}  // namespace tf
