// The CUDA kernels. Each function queues its work and returns. All pointers are the GPU's.

#ifndef TENSORFLOW_CORE_GPU_CUDA_KERNELS_H_
#define TENSORFLOW_CORE_GPU_CUDA_KERNELS_H_

#include <cstdint>

#include "tensorflow/core/random/samplers.h"

namespace tf::gpu {

// Only those functions take kFloat16 that say so. They compute in float32, and round each result.
enum class Type { kFloat16, kFloat32, kFloat64, kInt32, kInt64, kBool };

inline constexpr int kMaxAxes = 8;
inline constexpr int kMaxOperands = 4;

// How to walk several arrays in step. Operand 0 is the output. Axis 0 is the innermost, and there
// is at least one. Strides are in elements, and 0 repeats an element.
struct Layout {
  int rank;
  int64_t sizes[kMaxAxes];
  int64_t strides[kMaxOperands][kMaxAxes];

  int64_t count() const {
    int64_t product = 1;
    for (int axis = 0; axis < rank; ++axis) product *= sizes[axis];
    return product;
  }
};

// clang-format off
// Those before kFirstFloating also take integers.
enum class Unary {
  kAbs, kNeg, kRelu, kRelu6, kSign, kSquare,
  kFirstFloating, kCeil = kFirstFloating, kFloor, kLeakyRelu, kReciprocal, kRint, kRsqrt,
  kSoftsign, kSqrt,
  kFirstCostly, kElu = kFirstCostly, kErf, kExp, kLog, kSelu, kSigmoid, kSoftplus, kTanh,
  kFirstRare, kAcos = kFirstRare, kAcosh, kAsin, kAsinh, kAtan, kAtanh, kCos, kCosh, kErfc, kExpm1,
  kLgamma, kLog1p, kSin, kSinh, kTan,
};

// Those before kFirstFloating also take integers, and kMax and kMin take bools.
enum class Binary {
  kAdd, kAtLeast, kAtMost, kMax, kMin, kMul, kSquaredDifference, kSub,
  kFirstFloating, kDiv = kFirstFloating, kDivNoNan, kEluGrad, kFloorDiv, kLeakyReluGrad, kMulNoNan,
  kReciprocalGrad, kRelu6Grad, kReluGrad, kRsqrtGrad, kSeluGrad, kSigmoidGrad, kSoftsignGrad,
  kSqrtGrad, kTanhGrad, kXdivy,
  kFirstCostly, kAtan2 = kFirstCostly, kFloorMod, kPow, kSoftplusGrad, kTruncateMod, kXlog1py, kXlogy,
};
// clang-format on

enum class Comparison { kEqual, kNotEqual, kLess, kLessEqual, kGreater, kGreaterEqual };
enum class Test { kIsFinite, kIsInf, kIsNan, kIsZero };
enum class Reduction { kSum, kMean, kProd, kMax, kMin };

// Element by element. The output may be one of the inputs. `alpha` is the slope of a leaky ReLU.
// The first two take kFloat16.
void MapUnary(Unary op, Type type, const Layout& layout, void* out, const void* x, float alpha);
void MapBinary(Binary op, Type type, const Layout& layout, void* out, const void* x, const void* y,
               float alpha);
void Compare(Comparison op, Type type, const Layout& layout, void* out, const void* x,
             const void* y);
void MapTest(Test op, Type type, const Layout& layout, void* out, const void* x);
// The types must differ. kFloat16 goes only with kFloat32.
void Cast(Type to, Type from, const Layout& layout, void* out, const void* x);

// These move elements of `width` bytes: 1, 2, 4 or 8.
void Select(int width, const Layout& layout, void* out, const void* condition, const void* yes,
            const void* no);
void Copy(int width, const Layout& layout, void* out, const void* x);
// Writes the low `width` bytes of `bits` to each element.
void Fill(int width, const Layout& layout, void* out, uint64_t bits);

// The sizes of an array [outer, length, inner], whose middle axis is folded or picked from.
struct Extent {
  int64_t outer, length, inner;
};

// out[b, o, i, :] = x[b, o, indices[b, i], :]. `extent` is that of one x[b], with `inner` in bytes.
void Gather(int64_t batches, Extent extent, int64_t picks, void* out, const void* x,
            const int64_t* indices);

enum class Update { kReplace, kAdd, kSub, kMul, kMin, kMax };

// Row targets[g] gets the updates sources[starts[g]], ..., sources[starts[g + 1] - 1], in turn.
struct RowGroups {
  int64_t count, length;  // Of the groups, and of a row.
  const int64_t *targets, *starts, *sources;
};

// The targets must differ. It takes kFloat16.
void UpdateRows(Update how, Type type, const RowGroups& groups, void* out, const void* updates);

void SampleFloats(Type type, const FloatSampler& sampler, int64_t count, void* out);
// Of 4 or 8 bytes.
void SampleIntegers(int width, const IntSampler& sampler, int64_t count, void* out);

// Into how many parts to cut the middle axis, so that a reduction with few results fills the GPU.
int64_t PartsFor(Extent extent);
// Gives [outer, parts, inner]. kMean divides by `count`. On bools, kMax is "any" and kMin "all".
void Reduce(Reduction op, Type type, Extent extent, int64_t parts, int64_t count, void* out,
            const void* x);
// Each part's first largest or smallest element, and its position. NaN never wins. The elements'
// `positions` are laid out as they are; null stands for their places on the axis.
void FindExtreme(bool largest, Type type, Extent extent, int64_t parts, void* winners,
                 int64_t* found, const void* x, const int64_t* positions);

struct SoftmaxRows {
  int64_t rows, classes;
  const void* logits;
  void* out;  // The softmax, less the labels if there are any.
  bool logarithm = false;
  // For a cross-entropy: each row's loss, and either a distribution or a class for each row.
  void* loss = nullptr;
  const void* distributions = nullptr;
  const int64_t* labels = nullptr;
};

void Softmax(Type type, const SoftmaxRows& rows);

struct PoolAxis {
  int64_t in, out, window, stride, padding;
};

// Images are [batch, rows, columns, channels].
struct Pooling {
  bool is_max;
  int64_t batch, channels;
  PoolAxis rows, columns;
};

void Pool(Type type, const Pooling& pooling, void* out, const void* x);
// `x` is read only for a maximum, whose first occurrence in a window gets the gradient.
void PoolGradient(Type type, const Pooling& pooling, void* out, const void* gradient,
                  const void* x);

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_CUDA_KERNELS_H_
