#include "tensorflow/core/kernels/epilogue.h"

#include "tensorflow/core/kernels/loops.h"
#include "tensorflow/core/kernels/walk.h"
#include "tensorflow/core/platform/threads.h"

namespace tf {

Epilogue Epilogue::Of(const KernelContext& fused) {
  const Fusion fusion = FusionOf(fused);
  return {fusion, fused.input(2), fusion.adds ? fused.input(3) : Tensor()};
}

Finish Epilogue::FinishAt(int64_t element, int64_t col) const {
  Finish finish;
  if (bias.valid()) finish.bias = bias.data<float>() + col;
  if (addend.valid()) finish.addend = addend.data<float>() + element;
  if (fusion.activation == Activation::kRelu6) finish.high = 6;
  if (fusion.activation == Activation::kRelu6 || fusion.activation == Activation::kRelu) {
    finish.low = 0;
  }
  return finish;
}

void Epilogue::Complete(float* block, int64_t rows, int64_t cols, int64_t stride) const {
  if (fusion.activation <= Activation::kRelu6) return;
  const int64_t joined = cols == stride ? rows : 1;
  for (int64_t row = 0; row < rows; row += joined) {
    float* at = block + row * stride;
    Activate(fusion.activation, fusion.alpha, DType::kFloat32, at, joined * cols);
  }
}

void Epilogue::Apply(const Tensor& out) const {
  if (!bias.valid() || out.size() == 0) return;
  const int64_t cols = bias.size(), row_bytes = bias.byte_size();
  const BinaryLoop add = LoopsFor(out.dtype()).add;
  ParallelFor(out.size() / cols, kGrain / cols, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      char* at = out.data() + row * row_bytes;
      add(at, true, bias.data(), true, at, cols);
      if (addend.valid()) add(at, true, addend.data() + row * row_bytes, true, at, cols);
      Activate(fusion.activation, fusion.alpha, out.dtype(), at, cols);
    }
  });
}

}  // namespace tf
