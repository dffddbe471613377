// Element-wise ops. Integer division and powers stay on the CPU, which can raise their errors.

#include "tensorflow/core/gpu/launch.h"

namespace tf::gpu {
namespace {

template <Unary op>
void UnaryKernel(KernelContext& c) {
  const float alpha = op == Unary::kLeakyRelu ? c.attr("alpha").AsFloat() : 0;
  Apply(op, c.AllocateInPlace(0), c.input(0), alpha);
}

template <Binary op>
void BinaryKernel(KernelContext& c) {
  const float alpha = op == Binary::kLeakyReluGrad ? c.attr("alpha").AsFloat() : 0;
  Combine(op, c.AllocateInPlace(0), c.input(0), c.input(1), alpha);
}

template <Comparison op>
void CompareKernel(KernelContext& c) {
  const Tensor &x = c.input(0), &y = c.input(1), &out = c.Allocate(0);
  Compare(op, TypeOf(x.dtype()), Broadcasting(out.shape(), {x.shape(), y.shape()}), out.data(),
          x.data(), y.data());
}

// With this attr off, shapes that do not broadcast give a scalar, which is left to the CPU.
bool StrictShapes(const OpCall& call, Operands inputs) {
  return call.attr("incompatible_shape_error").AsBool() && AnyType(call, inputs);
}

template <Test op>
void TestKernel(KernelContext& c) {
  const Tensor &x = c.input(0), &out = c.Allocate(0);
  MapTest(op, TypeOf(x.dtype()), Broadcasting(x.shape(), {x.shape()}), out.data(), x.data());
}

void CastKernel(KernelContext& c) {
  c.set_output(0, Converted(c.input(0), c.output_spec(0).dtype));
}

void SelectKernel(KernelContext& c) {
  const Tensor &condition = c.input(0), &yes = c.input(1), &no = c.input(2), &out = c.Allocate(0);
  const Layout layout = Broadcasting(out.shape(), {condition.shape(), yes.shape(), no.shape()});
  Select(SizeOf(out.dtype()), layout, out.data(), condition.data(), yes.data(), no.data());
}

void AddN(KernelContext& c) {
  if (c.num_inputs() == 1) return c.set_output(0, c.input(0));
  const Tensor& out = c.Allocate(0);
  for (int i = 1; i < c.num_inputs(); ++i) {
    Combine(Binary::kAdd, out, i == 1 ? c.input(0) : out, c.input(i));
  }
}

void Clip(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  Combine(Binary::kAtMost, out, c.input(0), c.input(2));
  Combine(Binary::kAtLeast, out, out, c.input(1));
}

constexpr KernelOptions kOfNumbers = {.float16 = true, .accepts = Numbers};
constexpr KernelOptions kOfFloats = {.float16 = true, .accepts = Floats};

TF_REGISTER_KERNEL(Abs, kGpu, UnaryKernel<Unary::kAbs>, kOfNumbers);
TF_REGISTER_KERNEL(Neg, kGpu, UnaryKernel<Unary::kNeg>, kOfNumbers);
TF_REGISTER_KERNEL(Relu, kGpu, UnaryKernel<Unary::kRelu>, kOfNumbers);
TF_REGISTER_KERNEL(Relu6, kGpu, UnaryKernel<Unary::kRelu6>, kOfNumbers);
TF_REGISTER_KERNEL(Sign, kGpu, UnaryKernel<Unary::kSign>, kOfNumbers);
TF_REGISTER_KERNEL(Square, kGpu, UnaryKernel<Unary::kSquare>, kOfNumbers);
TF_REGISTER_KERNEL(Acos, kGpu, UnaryKernel<Unary::kAcos>, kOfFloats);
TF_REGISTER_KERNEL(Acosh, kGpu, UnaryKernel<Unary::kAcosh>, kOfFloats);
TF_REGISTER_KERNEL(Asin, kGpu, UnaryKernel<Unary::kAsin>, kOfFloats);
TF_REGISTER_KERNEL(Asinh, kGpu, UnaryKernel<Unary::kAsinh>, kOfFloats);
TF_REGISTER_KERNEL(Atan, kGpu, UnaryKernel<Unary::kAtan>, kOfFloats);
TF_REGISTER_KERNEL(Atanh, kGpu, UnaryKernel<Unary::kAtanh>, kOfFloats);
TF_REGISTER_KERNEL(Ceil, kGpu, UnaryKernel<Unary::kCeil>, kOfFloats);
TF_REGISTER_KERNEL(Cos, kGpu, UnaryKernel<Unary::kCos>, kOfFloats);
TF_REGISTER_KERNEL(Cosh, kGpu, UnaryKernel<Unary::kCosh>, kOfFloats);
TF_REGISTER_KERNEL(Elu, kGpu, UnaryKernel<Unary::kElu>, kOfFloats);
TF_REGISTER_KERNEL(Erf, kGpu, UnaryKernel<Unary::kErf>, kOfFloats);
TF_REGISTER_KERNEL(Erfc, kGpu, UnaryKernel<Unary::kErfc>, kOfFloats);
TF_REGISTER_KERNEL(Exp, kGpu, UnaryKernel<Unary::kExp>, kOfFloats);
TF_REGISTER_KERNEL(Expm1, kGpu, UnaryKernel<Unary::kExpm1>, kOfFloats);
TF_REGISTER_KERNEL(Floor, kGpu, UnaryKernel<Unary::kFloor>, kOfFloats);
TF_REGISTER_KERNEL(Inv, kGpu, UnaryKernel<Unary::kReciprocal>, kOfFloats);
TF_REGISTER_KERNEL(LeakyRelu, kGpu, UnaryKernel<Unary::kLeakyRelu>, kOfFloats);
TF_REGISTER_KERNEL(Lgamma, kGpu, UnaryKernel<Unary::kLgamma>, kOfFloats);
TF_REGISTER_KERNEL(Log, kGpu, UnaryKernel<Unary::kLog>, kOfFloats);
TF_REGISTER_KERNEL(Log1p, kGpu, UnaryKernel<Unary::kLog1p>, kOfFloats);
TF_REGISTER_KERNEL(Reciprocal, kGpu, UnaryKernel<Unary::kReciprocal>, kOfFloats);
TF_REGISTER_KERNEL(Rint, kGpu, UnaryKernel<Unary::kRint>, kOfFloats);
TF_REGISTER_KERNEL(Round, kGpu, UnaryKernel<Unary::kRint>, kOfFloats);
TF_REGISTER_KERNEL(Rsqrt, kGpu, UnaryKernel<Unary::kRsqrt>, kOfFloats);
TF_REGISTER_KERNEL(Selu, kGpu, UnaryKernel<Unary::kSelu>, kOfFloats);
TF_REGISTER_KERNEL(Sigmoid, kGpu, UnaryKernel<Unary::kSigmoid>, kOfFloats);
TF_REGISTER_KERNEL(Sin, kGpu, UnaryKernel<Unary::kSin>, kOfFloats);
TF_REGISTER_KERNEL(Sinh, kGpu, UnaryKernel<Unary::kSinh>, kOfFloats);
TF_REGISTER_KERNEL(Softplus, kGpu, UnaryKernel<Unary::kSoftplus>, kOfFloats);
TF_REGISTER_KERNEL(Softsign, kGpu, UnaryKernel<Unary::kSoftsign>, kOfFloats);
TF_REGISTER_KERNEL(Sqrt, kGpu, UnaryKernel<Unary::kSqrt>, kOfFloats);
TF_REGISTER_KERNEL(Tan, kGpu, UnaryKernel<Unary::kTan>, kOfFloats);
TF_REGISTER_KERNEL(Tanh, kGpu, UnaryKernel<Unary::kTanh>, kOfFloats);

TF_REGISTER_KERNEL(Add, kGpu, BinaryKernel<Binary::kAdd>, kOfNumbers);
TF_REGISTER_KERNEL(AddV2, kGpu, BinaryKernel<Binary::kAdd>, kOfNumbers);
TF_REGISTER_KERNEL(Maximum, kGpu, BinaryKernel<Binary::kMax>, kOfNumbers);
TF_REGISTER_KERNEL(Minimum, kGpu, BinaryKernel<Binary::kMin>, kOfNumbers);
TF_REGISTER_KERNEL(Mul, kGpu, BinaryKernel<Binary::kMul>, kOfNumbers);
TF_REGISTER_KERNEL(SquaredDifference, kGpu, BinaryKernel<Binary::kSquaredDifference>, kOfNumbers);
TF_REGISTER_KERNEL(Sub, kGpu, BinaryKernel<Binary::kSub>, kOfNumbers);
TF_REGISTER_KERNEL(Atan2, kGpu, BinaryKernel<Binary::kAtan2>, kOfFloats);
TF_REGISTER_KERNEL(Div, kGpu, BinaryKernel<Binary::kDiv>, kOfFloats);
TF_REGISTER_KERNEL(DivNoNan, kGpu, BinaryKernel<Binary::kDivNoNan>, kOfFloats);
TF_REGISTER_KERNEL(EluGrad, kGpu, BinaryKernel<Binary::kEluGrad>, kOfFloats);
TF_REGISTER_KERNEL(FloorDiv, kGpu, BinaryKernel<Binary::kFloorDiv>, kOfFloats);
TF_REGISTER_KERNEL(FloorMod, kGpu, BinaryKernel<Binary::kFloorMod>, kOfFloats);
TF_REGISTER_KERNEL(LeakyReluGrad, kGpu, BinaryKernel<Binary::kLeakyReluGrad>, kOfFloats);
TF_REGISTER_KERNEL(Mod, kGpu, BinaryKernel<Binary::kTruncateMod>, kOfFloats);
TF_REGISTER_KERNEL(MulNoNan, kGpu, BinaryKernel<Binary::kMulNoNan>, kOfFloats);
TF_REGISTER_KERNEL(Pow, kGpu, BinaryKernel<Binary::kPow>, kOfFloats);
TF_REGISTER_KERNEL(RealDiv, kGpu, BinaryKernel<Binary::kDiv>, kOfFloats);
TF_REGISTER_KERNEL(ReciprocalGrad, kGpu, BinaryKernel<Binary::kReciprocalGrad>, kOfFloats);
TF_REGISTER_KERNEL(Relu6Grad, kGpu, BinaryKernel<Binary::kRelu6Grad>, kOfFloats);
TF_REGISTER_KERNEL(ReluGrad, kGpu, BinaryKernel<Binary::kReluGrad>, kOfFloats);
TF_REGISTER_KERNEL(RsqrtGrad, kGpu, BinaryKernel<Binary::kRsqrtGrad>, kOfFloats);
TF_REGISTER_KERNEL(SeluGrad, kGpu, BinaryKernel<Binary::kSeluGrad>, kOfFloats);
TF_REGISTER_KERNEL(SigmoidGrad, kGpu, BinaryKernel<Binary::kSigmoidGrad>, kOfFloats);
TF_REGISTER_KERNEL(SoftplusGrad, kGpu, BinaryKernel<Binary::kSoftplusGrad>, kOfFloats);
TF_REGISTER_KERNEL(SoftsignGrad, kGpu, BinaryKernel<Binary::kSoftsignGrad>, kOfFloats);
TF_REGISTER_KERNEL(SqrtGrad, kGpu, BinaryKernel<Binary::kSqrtGrad>, kOfFloats);
TF_REGISTER_KERNEL(TanhGrad, kGpu, BinaryKernel<Binary::kTanhGrad>, kOfFloats);
TF_REGISTER_KERNEL(TruncateMod, kGpu, BinaryKernel<Binary::kTruncateMod>, kOfFloats);
TF_REGISTER_KERNEL(Xdivy, kGpu, BinaryKernel<Binary::kXdivy>, kOfFloats);
TF_REGISTER_KERNEL(Xlog1py, kGpu, BinaryKernel<Binary::kXlog1py>, kOfFloats);
TF_REGISTER_KERNEL(Xlogy, kGpu, BinaryKernel<Binary::kXlogy>, kOfFloats);
TF_REGISTER_KERNEL(LogicalAnd, kGpu, BinaryKernel<Binary::kMin>, {.accepts = AnyType});
TF_REGISTER_KERNEL(LogicalOr, kGpu, BinaryKernel<Binary::kMax>, {.accepts = AnyType});

TF_REGISTER_KERNEL(Equal, kGpu, CompareKernel<Comparison::kEqual>, {.accepts = StrictShapes});
TF_REGISTER_KERNEL(NotEqual, kGpu, CompareKernel<Comparison::kNotEqual>, {.accepts = StrictShapes});
TF_REGISTER_KERNEL(Greater, kGpu, CompareKernel<Comparison::kGreater>, {.accepts = AnyType});
TF_REGISTER_KERNEL(GreaterEqual, kGpu, CompareKernel<Comparison::kGreaterEqual>,
                   {.accepts = AnyType});
TF_REGISTER_KERNEL(Less, kGpu, CompareKernel<Comparison::kLess>, {.accepts = AnyType});
TF_REGISTER_KERNEL(LessEqual, kGpu, CompareKernel<Comparison::kLessEqual>, {.accepts = AnyType});
TF_REGISTER_KERNEL(IsFinite, kGpu, TestKernel<Test::kIsFinite>, {.accepts = AnyType});
TF_REGISTER_KERNEL(IsInf, kGpu, TestKernel<Test::kIsInf>, {.accepts = AnyType});
TF_REGISTER_KERNEL(IsNan, kGpu, TestKernel<Test::kIsNan>, {.accepts = AnyType});
TF_REGISTER_KERNEL(LogicalNot, kGpu, TestKernel<Test::kIsZero>, {.accepts = AnyType});

TF_REGISTER_KERNEL(AddN, kGpu, AddN, {.accepts = Numbers});
TF_REGISTER_KERNEL(Cast, kGpu, CastKernel, {.float16 = true});
TF_REGISTER_KERNEL(ClipByValue, kGpu, Clip, {.accepts = Numbers});
TF_REGISTER_KERNEL(SelectV2, kGpu, SelectKernel, {.all_types = true, .accepts = AnyType});

}  // namespace
}  // namespace tf::gpu
