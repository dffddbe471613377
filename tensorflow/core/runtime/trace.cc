#include "tensorflow/core/runtime/trace.h"

#include <algorithm>
#include <utility>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/runtime/effects.h"
#include "tensorflow/core/runtime/executor.h"
#include "tensorflow/core/runtime/function.h"
#include "tensorflow/core/runtime/handle.h"
#include "tensorflow/core/runtime/remote.h"

namespace tf {
namespace {

std::string Lowercase(std::string text) {
  for (char& c : text) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

// As TensorFlow's Python functions name their nodes.
std::string_view DefaultName(const Op& op) {
  constexpr std::pair<std::string_view, std::string_view> kNames[] = {
      {"AddV2", "Add"}, {"BatchMatMulV2", "MatMul"}, {"ConcatV2", "concat"}, {"Pack", "stack"}};
  for (const auto& [type, name] : kNames) {
    if (op.name == type) return name;
  }
  return op.name;
}

// What tells a resource from all others, or null if it may be any of them.
const void* IdentityOf(const Value& resource) {
  const Handle& handle = Handle::Of(resource);
  return handle.trace() == nullptr ? handle.tensor().buffer() : nullptr;
}

}  // namespace

Trace::Trace(Kind kind, std::shared_ptr<Graph> graph)
    : kind_(kind), id_(Handle::NewId()), graph_(std::move(graph)) {}

Trace::~Trace() = default;

std::string Trace::UniqueName(std::string_view name, bool mark_as_used) {
  const std::string base = Join({scope_.name, name}), key = Lowercase(base);
  const auto found = name_uses_.find(key);
  int suffix = found == name_uses_.end() ? 0 : found->second;
  std::string unique = suffix == 0 ? base : Join({base, "_", suffix});
  while (name_uses_.contains(Lowercase(unique)) || graph_->Find(unique) != nullptr) {
    unique = Join({base, "_", ++suffix});
  }
  if (mark_as_used) {
    name_uses_[Lowercase(unique)] = 1;
    name_uses_[key] = suffix + 1;
  }
  return unique;
}

Edge Trace::AddSource(std::string_view op, std::string_view name, const Attrs& attrs) {
  return {&graph_->AddNode(UniqueName(name), FindOp(op), {}, attrs), 0};
}

Value Trace::AddArgument(const Operand& like, std::string_view name) {
  return ValueOf(AddSource("Placeholder", name, PlaceholderAttrs(like)));
}

Value Trace::ValueOf(Edge edge) {
  graph_->CheckOwns(edge);
  uint64_t& id = ids_[edge];
  if (id == 0) id = Handle::NewId();
  return Handle::Symbolic(shared_from_this(), edge, id);
}

Edge Trace::EdgeFor(const Value& value) {
  const Handle& handle = Handle::Of(value);
  if (handle.trace() == this) return handle.edge();
  if (const auto found = captured_.find(handle.id()); found != captured_.end())
    return found->second;
  const bool can_capture = kind_ != Kind::kGraph;
  const Operand operand = handle.foreign() && !can_capture ? handle.tensor() : handle.operand();
  Edge edge;
  if (operand.value != nullptr && !IsOpaque(operand.dtype) &&
      !(can_capture && (CarriesGradient(operand.dtype) || handle.is_always_captured()))) {
    // No tape can ask about it, and as a constant it helps shape inference.
    edge = AddSource("Const", "Const", {{"dtype", operand.dtype}, {"value", *operand.value}});
  } else {
    if (!can_capture && handle.trace() != nullptr) handle.FailOutOfScope();
    Require(can_capture, "a tf.Graph cannot use a variable or other resource that was made ",
            "eagerly. Create it in the graph, or use tf.function");
    edge = AddSource("Placeholder", "capture", PlaceholderAttrs(operand));
    captures_.push_back({value, edge});
  }
  return captured_[handle.id()] = edge;
}

AppliedOp Trace::AddOp(const Op& op, std::span<const Value> inputs, const Attrs& attrs,
                       std::string_view name, std::string_view device,
                       std::vector<const Node*> after) {
  if (finalized_) Fail(Code::kFailedPrecondition, "Graph is finalized and cannot be modified.");
  std::vector<Edge> edges;
  std::vector<Operand> operands;
  for (const Value& input : inputs)
    operands.push_back(edges.emplace_back(EdgeFor(input)).operand());
  after.insert(after.end(), scope_.control_inputs.begin(), scope_.control_inputs.end());

  Effects effects;
  if (kind_ == Kind::kFunction && (op.effect != Effect::kNone || op.slow)) {
    effects = EffectsOf(OpCall(op, operands, attrs));
  }
  std::vector<const void*> touched;
  if (effects.has(Effect::kOrdered)) touched.push_back(nullptr);
  for (size_t i = 0; i < inputs.size() && (effects.must_run() || effects.has(Effect::kRead)); ++i) {
    if (operands[i].dtype == DType::kResource) touched.push_back(IdentityOf(inputs[i]));
  }
  const auto wait_for = [&](const Accesses& earlier) {
    if (earlier.last_write != nullptr) after.push_back(earlier.last_write);
    if (!effects.must_run()) return;
    after.insert(after.end(), earlier.later_reads.begin(), earlier.later_reads.end());
  };
  for (const void* resource : touched) {
    if (resource != nullptr) {
      wait_for(accesses_[resource]);
      wait_for(accesses_[nullptr]);
    } else {
      for (const auto& [other, accesses] : accesses_) wait_for(accesses);
    }
  }
  for (const Node* node : after) graph_->CheckOwns(node);
  std::ranges::sort(after, {}, &Node::id);
  after.erase(std::unique(after.begin(), after.end()), after.end());

  std::string full_name = name.ends_with('/') ? std::string(name.substr(0, name.size() - 1))
                                              : UniqueName(name.empty() ? DefaultName(op) : name);
  const Node& node = graph_->AddNode(std::move(full_name), op, std::move(edges), attrs,
                                     std::move(after), std::string(device));
  for (const void* resource : touched) {
    if (!effects.must_run()) {
      accesses_[resource].later_reads.push_back(&node);
      continue;
    }
    if (resource == nullptr) accesses_.clear();
    accesses_[resource] = {&node, {}};
  }
  if (effects.must_run()) targets_.push_back(&node);

  AppliedOp applied{node.call, Values(inputs.begin(), inputs.end()), {}};
  for (int i = 0; i < std::ssize(node.outputs); ++i) applied.outputs.push_back(ValueOf({&node, i}));
  return applied;
}

FunctionPtr Trace::Finish(std::string name, std::span<const Value> arguments,
                          std::span<const Value> results, std::vector<const Node*> targets) {
  auto body = std::make_shared<FunctionBody>();
  body->name = std::move(name);
  body->graph = graph_;
  for (const Value& argument : arguments) body->arguments.push_back(EdgeFor(argument));
  for (const Value& result : results) body->results.push_back(EdgeFor(result));
  body->targets = std::move(targets);
  for (const Node* node : NodesOf(*body)) {
    Require(node->call.op().name != "Placeholder", "the function needs the placeholder '",
            node->name, "', which is not among its arguments");
  }
  return body;
}

Values TraceEmitter::Emit(const Op& op, std::span<const Value> inputs, const Attrs& attrs) {
  return trace_->AddOp(op, inputs, attrs).outputs;
}

Value TraceEmitter::Constant(Tensor tensor) {
  return Emit(FindOp("Const"), {}, {{"dtype", tensor.dtype()}, {"value", tensor}}).front();
}

Tensor Evaluate(const Value& value) {
  const Handle& handle = Handle::Of(value);
  if (handle.trace() == nullptr) return handle.tensor();
  if (const Tensor* known = handle.operand().value) return *known;
  const Trace& trace = *handle.trace();
  std::map<Edge, Value> captured;
  for (const auto& [outside, placeholder] : trace.captures()) captured[placeholder] = outside;

  std::vector<Edge> feeds;
  std::vector<Tensor> tensors;
  for (const Node* node : NeededNodes(trace.graph(), {}, {handle.edge()}, {})) {
    Require(!EffectsOf(node->call).must_run(),
            "the value is needed while tracing, but depends on an update of a variable");
    if (node->call.op().name != "Placeholder") continue;
    const auto found = captured.find({node, 0});
    Require(found != captured.end(),
            "the value is needed while tracing, but depends on the function's arguments");
    feeds.push_back(found->first);
    tensors.push_back(Evaluate(found->second));
  }
  const LongWork long_work;
  if (const std::shared_ptr<Cluster> cluster = ClusterFor(nullptr, tensors)) {
    LazyState plans;
    const Subgraph subgraph{trace.shared_graph(), feeds, {handle.edge()}};
    if (const auto results = cluster->Run(subgraph, plans, tensors, {}, nullptr))
      return results->front();
  }
  return Executor(trace.graph(), feeds, {handle.edge()}, {}).Run(tensors).front();
}

}  // namespace tf
