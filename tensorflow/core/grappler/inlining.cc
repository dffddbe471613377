#include <algorithm>
#include <utility>

#include "tensorflow/core/framework/function_body.h"
#include "tensorflow/core/grappler/passes.h"

namespace tf::grappler {
namespace {

// Functions that each call the next one twice would otherwise grow without bound.
constexpr int kMaxNodes = 1 << 16;

bool IsCall(const Node& node) {
  return Is(node, "PartitionedCall") || Is(node, "StatefulPartitionedCall");
}

// All calls of a function share its random streams and the resources that its nodes stand for.
bool HasIdentity(const Node* node) {
  const auto is_resource = [](const TensorSpec& spec) { return spec.dtype == DType::kResource; };
  return node->call.op().effect == Effect::kVaries ||
         (node->inputs.empty() && std::ranges::any_of(node->outputs, is_resource));
}

bool MayHaveEffects(const Node* node) {
  return node->call.op().effect != Effect::kNone || node->call.op().slow;
}

// Whether a value of shape `given` might not be what the function expects.
bool NeedsCheck(const Shape& given, const Shape& expected) {
  return Merge(given, expected) != given;
}

std::optional<Image> Inline(Draft call, Rewriter& rewriter) {
  const FunctionPtr function = call.attr("f").AsFunction();
  const FunctionBody& body = *function;
  const Nodes nodes = NeededNodes(*body.graph, body.arguments, body.results, body.targets);
  const Op* ensure_shape = FindOpOrNull("EnsureShape");
  if (rewriter.size() + std::ssize(nodes) > kMaxNodes || !rewriter.DeviceFor(call.device) ||
      ensure_shape == nullptr || std::ranges::any_of(nodes, HasIdentity)) {
    return std::nullopt;
  }

  Images images(*body.graph);
  Nodes arguments;
  for (size_t i = 0; i < body.arguments.size(); ++i) {
    Edge value = call.inputs[i];
    const Shape& expected = body.arguments[i].spec().shape;
    if (!IsOpaque(value.spec().dtype) && NeedsCheck(value.spec().shape, expected)) {
      const std::string name = rewriter.NewName(call.name, body.arguments[i].node->name);
      value = rewriter.Add({name, ensure_shape, {value}, {{"shape", expected}}, {}, call.device})
                  .outputs[0];
    }
    images.Feed(body.arguments[i], value);
    arguments.push_back(value.node);
  }

  // No node starts before the call's control inputs, and no effect before all of its arguments.
  const Nodes start = rewriter.Replace(call, {}).pending;
  call.after = arguments;
  const Nodes ready = rewriter.Replace(call, {}).pending;
  for (const Node* node : nodes) {
    Draft draft = images.DraftOf(*node);
    draft.name = rewriter.NewName(call.name, node->name);
    if (draft.device.empty()) draft.device = call.device;
    if (!draft.Is("Const")) draft.after.insert(draft.after.end(), start.begin(), start.end());
    if (MayHaveEffects(node)) draft.after.insert(draft.after.end(), ready.begin(), ready.end());
    rewriter.Tidy(draft);
    images.Set(*node, rewriter.Add(std::move(draft)));
  }

  // No result is used before the last effect.
  call.after = start;
  call.after.insert(call.after.end(), ready.begin(), ready.end());
  for (const Node* target : body.targets) images.Await(*target, call.after);
  for (const Node* node : nodes) {
    if (MayHaveEffects(node)) images.Await(*node, call.after);
  }
  std::vector<Edge> results;
  for (const Edge result : body.results) results.push_back(images.Use(result, call.after));
  return rewriter.Replace(std::move(call), std::move(results));
}

}  // namespace

std::optional<Subgraph> InlineCalls(const Subgraph& source) {
  const auto is_call = [](const Node* node) { return IsCall(*node); };
  if (std::ranges::none_of(source.Nodes(), is_call)) return std::nullopt;
  Rewriter rewriter(source);
  bool changed = false;
  for (const Node* node : rewriter.nodes()) {
    Draft draft = rewriter.images().DraftOf(*node);
    std::optional<Image> image = IsCall(*node) ? Inline(draft, rewriter) : std::nullopt;
    changed |= image.has_value();
    rewriter.images().Set(*node, image ? *std::move(image) : rewriter.Add(std::move(draft)));
  }
  return changed ? std::optional(rewriter.Finish()) : std::nullopt;
}

}  // namespace tf::grappler
