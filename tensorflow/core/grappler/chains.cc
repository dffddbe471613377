#include "tensorflow/core/grappler/chains.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/grappler/batches.h"
#include "tensorflow/core/platform/error.h"

namespace tf::grappler {
namespace {

using Numbers = std::vector<double>;

// Beyond this factor, a scaled weight might overflow or vanish where the scaled product would not.
constexpr double kLargest = 0x1p40;

bool IsAddition(const Node& node) { return Is(node, "AddV2") || Is(node, "Add"); }

bool IsBatchNorm(const Node& node) {
  return Is(node, "FusedBatchNorm") || Is(node, "FusedBatchNormV2") || Is(node, "FusedBatchNormV3");
}

bool IsActivation(const Node& node) {
  return std::ranges::any_of(
      std::initializer_list<const char*>{"Relu", "Relu6", "Elu", "LeakyRelu", "Tanh", "Sigmoid"},
      [&](const char* op) { return Is(node, op); });
}

const Shape& ShapeOf(const Chain& chain) { return chain.product().outputs[0].shape; }

// Whether a node with the attr `data_format` has its channels where the product has.
bool SharesChannels(const Node& node, const Chain& chain) {
  const bool is_first = node.call.attr("data_format").AsString().starts_with("NC");
  return chain.channel_axis == (is_first ? 1 : ShapeOf(chain).rank() - 1);
}

// The input of a binary op that is not the chain's result.
Edge OtherInput(const Node& node, const Chain& chain) {
  return node.inputs[node.inputs[0].node == chain.nodes.back() ? 1 : 0];
}

// A constant of one element, or of one for each channel, as the latter.
std::optional<Numbers> PerChannel(Edge edge, const Chain& chain) {
  const Tensor* constant = ConstantOf(edge);
  const int64_t channels = std::ssize(chain.scale);
  if (constant == nullptr || (constant->size() != 1 && constant->size() != channels)) {
    return std::nullopt;
  }
  const Tensor wide = Convert(constant->On(Device::kCpu), DType::kFloat64);
  const double* values = wide.data<double>();
  return wide.size() == 1 ? Numbers(channels, *values) : Numbers(values, values + channels);
}

// Whether broadcasting lays an operand of this shape along the channels.
bool LiesAlongChannels(const Shape& shape, const Chain& chain) {
  const int missing = ShapeOf(chain).rank() - shape.rank();
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] != 1 && axis + missing != chain.channel_axis) return false;
  }
  return missing >= 0;
}

// x * scale + shift, for each channel.
struct Affine {
  Numbers scale, shift;
};

std::optional<Affine> BatchNormAsAffine(const Node& node, const Chain& chain) {
  if (node.call.attr("is_training").AsBool() || !SharesChannels(node, chain)) return std::nullopt;
  std::optional<Numbers> inputs[4];
  for (int i = 0; i < 4; ++i) {
    if (!(inputs[i] = PerChannel(node.inputs[i + 1], chain))) return std::nullopt;
  }
  auto& [scale, offset, mean, variance] = inputs;
  for (size_t c = 0; c < scale->size(); ++c) {
    (*scale)[c] /= std::sqrt((*variance)[c] + node.call.attr("epsilon").AsFloat());
    (*offset)[c] -= (*mean)[c] * (*scale)[c];
  }
  return Affine{*scale, *offset};
}

std::optional<Affine> AsAffine(const Node& node, const Chain& chain) {
  const bool is_first = node.inputs[0].node == chain.nodes.back();
  if (IsBatchNorm(node)) return is_first ? BatchNormAsAffine(node, chain) : std::nullopt;
  const bool adds = Is(node, "BiasAdd") || IsAddition(node), subtracts = Is(node, "Sub");
  const bool divides = Is(node, "RealDiv");
  if (!adds && !Is(node, "Mul") && !(is_first && (subtracts || divides))) return std::nullopt;
  const Edge other = OtherInput(node, chain);
  std::optional<Numbers> values = PerChannel(other, chain);
  if (!values || !(Is(node, "BiasAdd") ? SharesChannels(node, chain)
                                       : LiesAlongChannels(other.spec().shape, chain))) {
    return std::nullopt;
  }
  for (double& value : *values) value = subtracts ? -value : divides ? 1 / value : value;
  if (adds || subtracts) return Affine{Numbers(values->size(), 1), *values};
  return Affine{*values, Numbers(values->size(), -0.0)};
}

bool TakeAffine(const Node& node, Chain& chain) {
  std::optional<Affine> step = AsAffine(node, chain);
  if (!step) return false;
  const bool can_scale = ConstantOf(chain.product().inputs[1]) != nullptr;
  for (size_t c = 0; c < chain.scale.size(); ++c) {
    step->shift[c] += chain.shift[c] * step->scale[c];
    const double size = std::abs(step->scale[c] *= chain.scale[c]);
    const bool is_moderate = size == 0 || (size > 1 / kLargest && size < kLargest);
    if (!is_moderate || !(std::abs(step->shift[c]) < kLargest)) return false;
    if (step->scale[c] != 1 && !can_scale) return false;
  }
  chain.scale = std::move(step->scale);
  chain.shift = std::move(step->shift);
  return true;
}

bool TakeBias(const Node& node, Chain& chain) {
  if (!Is(node, "BiasAdd") && !IsAddition(node)) return false;
  const Edge other = OtherInput(node, chain);
  const bool fits = Is(node, "BiasAdd") ? SharesChannels(node, chain)
                                        : chain.channel_axis == ShapeOf(chain).rank() - 1;
  if (!fits || other.spec().shape != Shape{std::ssize(chain.scale)}) return false;
  chain.bias = other;
  return true;
}

class Finder {
 public:
  Finder(const Subgraph& source, const Nodes& nodes)
      : batches_(*source.graph, nodes), uses_(source.graph->size()) {
    for (const Node* node : nodes) {
      for (const Edge input : node->inputs) Count(input, node);
      for (const Node* input : node->control_inputs) ++uses_[input->id].count;
    }
    for (const Edge fetch : source.fetches) Count(fetch, nullptr);
    for (const Node* target : source.targets) ++uses_[target->id].count;
  }

  void Extend(Chain& chain) {
    const auto take = [&](const auto& step) {
      const Node* next = Next(chain);
      if (next == nullptr || !step(*next, chain)) return false;
      uses_[next->id].is_taken = true;
      chain.nodes.push_back(next);
      return true;
    };
    while (take(TakeAffine)) {
    }
    if (chain.fused == nullptr) return;
    if (chain.nodes.size() == 1) take(TakeBias);
    take([&](const Node& node, Chain&) {
      if (IsAddition(node) && batches_.HaveSameShape(node.inputs[0], node.inputs[1])) {
        chain.addend = OtherInput(node, chain);
      }
      return chain.addend.has_value();
    });
    if (take([](const Node& node, Chain&) { return IsActivation(node); })) {
      chain.activation = chain.nodes.back();
    }
  }

 private:
  struct Uses {
    int count = 0;
    const Node* user = nullptr;
    bool of_later_outputs = false;
    bool is_taken = false;
  };

  void Count(Edge edge, const Node* user) {
    Uses& uses = uses_[edge.node->id];
    ++uses.count;
    uses.user = user;
    uses.of_later_outputs |= edge.index > 0;
  }

  const Node* Next(const Chain& chain) const {
    const Uses& uses = uses_[chain.nodes.back()->id];
    if (uses.count != 1 || uses.user == nullptr) return nullptr;
    const Uses& next = uses_[uses.user->id];
    const bool is_free = !next.is_taken && !next.of_later_outputs;
    return is_free && uses.user->device == chain.product().device ? uses.user : nullptr;
  }

  const Batches batches_;
  std::vector<Uses> uses_;
};

}  // namespace

bool Chain::scales() const {
  return std::ranges::any_of(scale, [](double factor) { return factor != 1; });
}

bool IsConvolution(const Node& node) {
  return Is(node, "Conv2D") || Is(node, "DepthwiseConv2dNative");
}

std::vector<Chain> FindChains(const Subgraph& source, Rewriter& rewriter) {
  std::optional<Finder> finder;
  std::vector<Chain> chains;
  for (const Node* node : rewriter.nodes()) {
    if (!IsConvolution(*node) && !Is(*node, "MatMul")) continue;
    const TensorSpec& output = node->outputs[0];
    // The 16-bit types would be rounded fewer times than the graph says.
    if (output.dtype != DType::kFloat32 && output.dtype != DType::kFloat64) continue;
    const bool is_last =
        IsConvolution(*node) && node->call.attr("data_format").AsString() == "NHWC";
    Chain chain{{node}, is_last ? 3 : 1};
    const int64_t channels = output.shape[chain.channel_axis];
    const std::optional<Device> device = rewriter.DeviceFor(node->device);
    if (channels <= 0 || channels > (1 << 24) || !device) continue;
    // A GPU has no fused kernels, and a selective build may lack any op.
    if (device == Device::kCpu) chain.fused = FindOpOrNull("_Fused" + node->call.op().name);
    if (chain.fused == nullptr && FindOpOrNull("BiasAdd") == nullptr) continue;
    chain.scale.assign(channels, 1);
    chain.shift.assign(channels, -0.0);  // It changes no number, not even -0.0.
    if (!finder) finder.emplace(source, rewriter.nodes());
    finder->Extend(chain);
    if (chain.nodes.size() > 1) chains.push_back(std::move(chain));
  }
  return chains;
}

}  // namespace tf::grappler
