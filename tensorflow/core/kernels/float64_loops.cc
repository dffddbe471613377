// The vector loops for float64, on each instruction set.

#include <cmath>
#include <cstring>
#include <limits>

#include "tensorflow/core/kernels/loops.h"
#include "third_party/highway/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "tensorflow/core/kernels/float64_loops.cc"
#include "hwy/foreach_target.h"

#include "tensorflow/core/kernels/vector_loops-inl.h"

namespace tf {
namespace HWY_NAMESPACE {
static const Loops* Float64Table() { return &Vectorized<double>::kLoops; }
}  // namespace HWY_NAMESPACE

#if HWY_ONCE
HWY_EXPORT(Float64Table);
const Loops& Float64Loops() { return *HWY_DYNAMIC_DISPATCH(Float64Table)(); }
#endif

}  // namespace tf
