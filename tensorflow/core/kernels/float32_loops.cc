// The vector loops for float32, on each instruction set.

#include <cmath>
#include <cstring>
#include <limits>

#include "tensorflow/core/kernels/loops.h"
#include "third_party/highway/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/float32_loops.cc"
#include "hwy/foreach_target.h"

#include "tensorflow/core/kernels/vector_loops-inl.h"

namespace tf {
namespace HWY_NAMESPACE {
static const Loops* Float32Table() { return &Vectorized<float>::kLoops; }
}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(Float32Table);
const Loops& Float32Loops() { return *HWY_DYNAMIC_DISPATCH(Float32Table)(); }
#endif

}  // namespace tf
