// Folds padding and batch norm into convolutions and matrix products, and fuses what follows them.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/grappler/chains.h"
#include "tensorflow/core/grappler/passes.h"
#include "tensorflow/core/platform/threads.h"

namespace tf::grappler {
namespace {

Tensor ToTensor(const std::vector<double>& numbers, DType dtype) {
  const Tensor tensor(dtype, {std::ssize(numbers)});
  ConvertElements(DType::kFloat64, numbers.data(), dtype, tensor.data(), tensor.size());
  return tensor;
}

// The output channels are the last axes of `weights`, or the first if `transposed`.
Tensor Scaled(const Tensor& weights, const Tensor& scale, bool transposed) {
  const Tensor result(weights.dtype(), weights.shape());
  const int64_t width = transposed ? weights.shape()[1] : scale.size();
  if (result.size() == 0) return result;
  VisitFloating(weights.dtype(), [&]<typename T>(T) {
    ParallelFor(result.size() / width, (1 << 16) / width + 1, [&](int64_t begin, int64_t end) {
      const T* factors = scale.data<T>();
      for (int64_t row = begin; row < end; ++row) {
        const T* in = weights.data<T>() + row * width;
        T* out = result.data<T>() + row * width;
        if (transposed) {
          for (int64_t i = 0; i < width; ++i) out[i] = in[i] * factors[row];
        } else {
          for (int64_t i = 0; i < width; ++i) out[i] = in[i] * factors[i];
        }
      }
    });
  });
  return result;
}

bool IsFiniteConstant(Edge edge) {
  const Tensor* constant = ConstantOf(edge);
  if (constant == nullptr) return false;
  const Tensor values = Convert(constant->On(Device::kCpu), DType::kFloat32);
  return std::all_of(values.data<float>(), values.data<float>() + values.size(),
                     [](float value) { return std::isfinite(value); });
}

void FoldPadding(Draft& convolution) {
  const Node& pad = *convolution.inputs[0].node;
  if (!Is(pad, "Pad") || pad.device != convolution.device) return;
  const Tensor* constant = ConstantOf(pad.inputs[1]);
  if (constant == nullptr || constant->size() != 8) return;
  if (convolution.attr("padding").AsString() != "VALID") return;
  const Ints pads = constant->ToInts();
  const int channels = convolution.attr("data_format").AsString() == "NHWC" ? 6 : 2;
  if (pads[0] != 0 || pads[1] != 0 || pads[channels] != 0 || pads[channels + 1] != 0) return;
  // A kernel may skip its padding, while an infinite weight times a zero is NaN.
  if (std::ranges::max(pads) > INT16_MAX || !IsFiniteConstant(convolution.inputs[1])) return;
  convolution.Set("padding", std::string("EXPLICIT"));
  convolution.Set("explicit_paddings", pads);
  convolution.SkipInput(0);
}

Draft DraftWithPadding(const Node& node, Rewriter& rewriter) {
  Draft draft = rewriter.images().DraftOf(node);
  if (IsConvolution(node)) FoldPadding(draft);
  return draft;
}

Image AddChain(const Chain& chain, Rewriter& rewriter) {
  const Images& images = rewriter.images();
  const std::string& name = chain.nodes.back()->name;
  const DType dtype = chain.product().outputs[0].dtype;
  Draft draft = DraftWithPadding(chain.product(), rewriter);
  for (const Node* node : chain.nodes) {
    for (const Node* input : node->control_inputs) images.Await(*input, draft.after);
  }
  if (chain.scales()) {
    const bool transposed = draft.Is("MatMul") && draft.attr("transpose_b").AsBool();
    const Tensor weights = Scaled(ConstantOf(draft.inputs[1])->On(Device::kCpu),
                                  ToTensor(chain.scale, dtype), transposed);
    draft.inputs[1] =
        rewriter.AddConstant(rewriter.NewName(name, "weights"), weights, draft.device);
  }
  const Edge bias = chain.bias ? images.Use(*chain.bias, draft.after)
                               : rewriter.AddConstant(rewriter.NewName(name, "bias"),
                                                      ToTensor(chain.shift, dtype), draft.device);
  if (chain.fused == nullptr) {
    const Edge product = rewriter.Add(draft).outputs[0];
    const Attrs attrs = {
        {"data_format",
         std::string(chain.channel_axis == 1 && !draft.Is("MatMul") ? "NCHW" : "NHWC")}};
    return rewriter.Add({name, &FindOp("BiasAdd"), {product, bias}, attrs, {}, draft.device});
  }

  draft.name = name;
  draft.Become(*chain.fused);
  draft.inputs.push_back(bias);
  std::vector<std::string> fused_ops = {"BiasAdd"};
  if (chain.addend) {
    draft.inputs.push_back(images.Use(*chain.addend, draft.after));
    fused_ops.push_back("Add");
  }
  if (const Node* activation = chain.activation) {
    fused_ops.push_back(activation->call.op().name);
    if (Is(*activation, "LeakyRelu")) draft.Set("leakyrelu_alpha", activation->call.attr("alpha"));
  }
  draft.Set("num_args", chain.addend ? 2 : 1);
  draft.Set("fused_ops", std::move(fused_ops));
  return rewriter.Add(std::move(draft));
}

}  // namespace

Subgraph Remap(const Subgraph& source) {
  Rewriter rewriter(source);
  const std::vector<Chain> chains = FindChains(source, rewriter);
  std::vector<const Chain*> chain_of(source.graph->size());
  for (const Chain& chain : chains) {
    for (const Node* node : chain.nodes) chain_of[node->id] = &chain;
  }
  for (const Node* node : rewriter.nodes()) {
    const Chain* chain = chain_of[node->id];
    if (chain == nullptr) {
      rewriter.images().Set(*node, rewriter.Add(DraftWithPadding(*node, rewriter)));
    } else if (node == chain->nodes.back()) {
      rewriter.images().Set(*node, AddChain(*chain, rewriter));
    }
  }
  return rewriter.Finish();
}

}  // namespace tf::grappler
