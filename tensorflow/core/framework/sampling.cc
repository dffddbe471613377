#include "tensorflow/core/framework/sampling.h"

#include "tensorflow/core/framework/random_streams.h"

namespace tf {
namespace {

RandomPlace PlaceOfOutput(KernelContext& c) {
  return PlaceOfCall(c, c.output_spec(0).shape.num_elements() * kBlocksPerElement);
}

}  // namespace

void CheckAlgorithm(const Tensor& alg) {
  constexpr int64_t kPhilox = 1, kAutomatic = 3;
  Require(alg.ToInt() == kPhilox || alg.ToInt() == kAutomatic, "the algorithm ", alg.ToInt(),
          " is not supported; use Philox");
}

RandomPlace PlaceOfCall(KernelContext& c, uint64_t blocks) {
  if (c.call().op().effect == Effect::kVaries) return ReserveRandomBlocks(c, blocks);
  CheckAlgorithm(c.input(3));
  const uint64_t* counter = c.input(2).data<uint64_t>();
  return {*c.input(1).data<uint64_t>(), counter[0], counter[1]};
}

FloatSampler FloatSamplerFor(KernelContext& c, Distribution distribution) {
  const DType dtype = c.output_spec(0).dtype;
  const int bits = dtype == DType::kFloat16 ? 10 : dtype == DType::kBfloat16 ? 7 : 23;
  return {PlaceOfOutput(c), distribution, bits};
}

IntSampler IntSamplerFor(KernelContext& c, bool has_bounds) {
  const RandomPlace place = PlaceOfOutput(c);
  const TensorSpec& spec = c.output_spec(0);
  if (!has_bounds || spec.shape.num_elements() == 0) return {place};
  const int64_t min = c.input(c.num_inputs() - 2).ToInt();
  const int64_t max = c.input(c.num_inputs() - 1).ToInt();
  const uint64_t low = min, high = max;
  Require(IsUnsigned(spec.dtype) ? low < high : min < max,
          "minval must be less than maxval, but they are ", min, " and ", max);
  return {place, low, high - low};
}

}  // namespace tf
