// What a call of a random op asks for, for the kernels of every device.

#ifndef TENSORFLOW_CORE_FRAMEWORK_SAMPLING_H_
#define TENSORFLOW_CORE_FRAMEWORK_SAMPLING_H_

#include <cstdint>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/random/samplers.h"

namespace tf {

// Fails unless this input of a stateless op names Philox.
void CheckAlgorithm(const Tensor& alg);

// Where the call's numbers start. An op with state takes the next `blocks` of its stream. One
// without has a key, a counter and an algorithm as its inputs 1 to 3.
RandomPlace PlaceOfCall(KernelContext& c, uint64_t blocks);

// These fill output 0. Make one for each call, as that moves a stream on.
FloatSampler FloatSamplerFor(KernelContext& c, Distribution distribution);
// The last two inputs are the bounds, if there are any.
IntSampler IntSamplerFor(KernelContext& c, bool has_bounds);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_SAMPLING_H_
