// Random numbers. A seed gives those of the CPU, but for the last bits of a normal one.

#include "tensorflow/core/framework/sampling.h"
#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

template <Distribution distribution>
void RandomFloats(KernelContext& c) {
  const FloatSampler sampler = FloatSamplerFor(c, distribution);
  const TensorSpec& spec = c.output_spec(0);
  const Tensor out(ComputeType(spec.dtype), spec.shape, Device::kGpu);
  SampleFloats(TypeOf(out.dtype()), sampler, out.size(), out.data());
  c.set_output(0, Converted(out, spec.dtype));
}

template <bool has_bounds>
void RandomIntegers(KernelContext& c) {
  const IntSampler sampler = IntSamplerFor(c, has_bounds);
  const Tensor& out = c.Allocate(0);
  SampleIntegers(SizeOf(out.dtype()), sampler, out.size(), out.data());
}

bool IsNotBfloat16(const OpCall& call, Operands) {
  return call.attr("dtype").AsType() != DType::kBfloat16;
}

// Shapes, keys, counters and bounds are all read on the host.
constexpr KernelOptions kIntegers = {.all_types = true, .host_inputs = ~0u};
constexpr KernelOptions kFloats = {.all_types = true, .host_inputs = ~0u, .accepts = IsNotBfloat16};

TF_REGISTER_KERNEL(RandomUniform, kGpu, RandomFloats<Distribution::kUniform>, kFloats);
TF_REGISTER_KERNEL(RandomStandardNormal, kGpu, RandomFloats<Distribution::kNormal>, kFloats);
TF_REGISTER_KERNEL(TruncatedNormal, kGpu, RandomFloats<Distribution::kTruncatedNormal>, kFloats);
TF_REGISTER_KERNEL(RandomUniformInt, kGpu, RandomIntegers<true>, kIntegers);
TF_REGISTER_KERNEL(StatelessRandomUniformV2, kGpu, RandomFloats<Distribution::kUniform>, kFloats);
TF_REGISTER_KERNEL(StatelessRandomNormalV2, kGpu, RandomFloats<Distribution::kNormal>, kFloats);
TF_REGISTER_KERNEL(StatelessTruncatedNormalV2, kGpu, RandomFloats<Distribution::kTruncatedNormal>,
                   kFloats);
TF_REGISTER_KERNEL(StatelessRandomUniformIntV2, kGpu, RandomIntegers<true>, kIntegers);
TF_REGISTER_KERNEL(StatelessRandomUniformFullIntV2, kGpu, RandomIntegers<false>, kIntegers);

}  // namespace
}  // namespace tf::gpu
