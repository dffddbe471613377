#include "tensorflow/core/runtime/trace.h"

#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/executor.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {

Trace::Trace() = default;
Trace::~Trace() = default;

Edge Trace::AddSource(std::string_view op, std::string_view name, const Attrs& attrs) {
  return {&graph_.AddNode(graph_.UnusedName(name), FindOp(op), {}, attrs), 0};
}

Value Trace::AddArgument(DType dtype, Shape shape) {
  arguments_.push_back(
      AddSource("Placeholder", "argument", {{"dtype", dtype}, {"shape", std::move(shape)}}));
  return Handle::Symbolic(shared_from_this(), arguments_.back());
}

Edge Trace::EdgeFor(const Value& value) {
  const Handle& handle = Handle::Of(value);
  if (handle.trace() == this) return handle.edge();
  if (const auto found = captured_.find(handle.id()); found != captured_.end())
    return found->second;
  const Operand operand = handle.operand();
  Edge edge;
  if (operand.value != nullptr && !CarriesGradient(operand.dtype)) {
    // No tape can ask about it, and as a constant it helps shape inference.
    edge = AddSource("Const", "Const", {{"dtype", operand.dtype}, {"value", *operand.value}});
  } else {
    const Contents held = operand.contents != nullptr ? *operand.contents : Contents();
    edge = AddSource("Placeholder", "capture",
                     {{"dtype", operand.dtype},
                      {"shape", *operand.shape},
                      {"_held_shape", held.shape},
                      {"_held_type", static_cast<int>(held.dtype)}});
    captures_.push_back({value, edge});
  }
  return captured_[handle.id()] = edge;
}

AppliedOp Trace::AddOp(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                       std::string_view name, std::string_view device) {
  std::vector<Edge> edges;
  for (const Value& input : inputs) edges.push_back(EdgeFor(input));
  Accesses* accesses =
      op.effect == Effect::kRead || op.effect == Effect::kWrite ? &accesses_[edges[0]] : nullptr;
  std::vector<const Node*> after;
  if (op.effect == Effect::kWrite && accesses != nullptr) after = accesses->later_reads;
  if (accesses != nullptr && accesses->last_write != nullptr) after.push_back(accesses->last_write);

  const Node& node = graph_.AddNode(graph_.UnusedName(name.empty() ? op.name : name), op,
                                    std::move(edges), attrs, std::move(after), std::string(device));
  if (op.effect == Effect::kWrite) {
    *accesses = {&node, {}};
    writes_.push_back(&node);
  } else if (op.effect == Effect::kRead) {
    accesses->later_reads.push_back(&node);
  }

  AppliedOp applied{node.call, Values(inputs.begin(), inputs.end()), {}};
  for (int i = 0; i < std::ssize(node.outputs); ++i) {
    applied.outputs.push_back(Handle::Symbolic(shared_from_this(), {&node, i}));
  }
  return applied;
}

Tensor Evaluate(const Value& value) {
  const Handle& handle = Handle::Of(value);
  if (handle.trace() == nullptr) return handle.tensor();
  const Trace& trace = *handle.trace();
  std::map<Edge, Value> captured;
  for (const auto& [outside, placeholder] : trace.captures()) captured[placeholder] = outside;

  std::vector<Edge> feeds;
  std::vector<Tensor> tensors;
  for (const Node* node : NeededNodes(trace.graph(), {}, {handle.edge()}, {})) {
    Require(node->call.op().effect != Effect::kWrite,
            "the value is needed while tracing, but depends on an update of a variable");
    if (node->call.op().name != "Placeholder") continue;
    const auto found = captured.find({node, 0});
    Require(found != captured.end(),
            "the value is needed while tracing, but depends on the function's arguments");
    feeds.push_back(found->first);
    tensors.push_back(Evaluate(found->second));
  }
  const Executor executor(trace.graph(), feeds, {handle.edge()}, {});
  const LongWork long_work;
  return executor.Run(tensors).front();
}

}  // namespace tf
