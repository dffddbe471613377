#include "tensorflow/core/grappler/batches.h"

#include <algorithm>
#include <span>

namespace tf::grappler {
namespace {

// Their first output has the first size of their first input.
constexpr std::string_view kKeepBatch[] = {
    "AvgPool", "BiasAdd",        "Conv2D",           "DepthwiseConv2dNative",
    "Elu",     "FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3",
    "Relu",    "Identity",       "LeakyRelu",        "MaxPool",
    "Relu6",   "Sigmoid",        "Softmax",          "Tanh"};
constexpr std::string_view kBroadcast[] = {"Add", "AddV2", "Mul", "RealDiv", "Sub"};

bool IsAnyOf(const Node& node, std::span<const std::string_view> ops) {
  return std::ranges::count(ops, node.call.op().name) > 0;
}

bool KeepsBatch(const Node& node) {
  if (Is(node, "MatMul")) return !node.call.attr("transpose_a").AsBool();
  if (!Is(node, "Pad")) return IsAnyOf(node, kKeepBatch);
  const Tensor* constant = ConstantOf(node.inputs[1]);
  const Ints pads = constant != nullptr ? constant->ToInts() : Ints();
  return pads.size() >= 2 && pads[0] == 0 && pads[1] == 0;
}

}  // namespace

Batches::Batches(const Graph& graph, const Nodes& nodes) {
  for (int id = 0; id < graph.size(); ++id) origins_.push_back({&graph.node(id), 0});
  for (const Node* node : nodes) origins_[node->id] = Trace(*node);
}

Edge Batches::Trace(const Node& node) const {
  if (KeepsBatch(node)) return OriginOf(node.inputs[0]);
  if (!IsAnyOf(node, kBroadcast) || node.outputs[0].shape.rank() < 1) return {&node, 0};
  const auto stretches = [&](Edge input) {
    const Shape& shape = input.spec().shape;
    return shape.rank() < node.outputs[0].shape.rank() || shape[0] == 1;
  };
  const Edge a = node.inputs[0], b = node.inputs[1];
  if (stretches(a) != stretches(b)) return OriginOf(stretches(a) ? b : a);
  return !stretches(a) && OriginOf(a) == OriginOf(b) ? OriginOf(a) : Edge{&node, 0};
}

bool Batches::HaveSameShape(Edge a, Edge b) const {
  const Shape& shape = a.spec().shape;
  if (shape != b.spec().shape || !shape.has_rank()) return false;
  if (shape.fully_defined()) return true;
  return shape[0] == kUnknownDim && std::ranges::count(shape.dims(), kUnknownDim) == 1 &&
         OriginOf(a) == OriginOf(b);
}

}  // namespace tf::grappler
