#include <algorithm>

#include "tensorflow/core/framework/kernel.h"
#include "tensorflow/core/kernels/walk.h"

namespace tf {
namespace {

void Substr(KernelContext& c) {
  const Tensor& out = c.Allocate(0);
  const Tensor texts = BroadcastTo(c.input(0), out.shape());
  const Ints starts = BroadcastTo(c.input(1), out.shape()).ToInts();
  const Ints lengths = BroadcastTo(c.input(2), out.shape()).ToInts();
  for (int64_t i = 0; i < out.size(); ++i) {
    const int64_t size = std::ssize(texts.string(i)), start = starts[i];
    Require(start >= -size && start <= size, "pos ", start, " is out of range for a string of ",
            size, " bytes");
    const size_t length = lengths[i] < 0 ? size : std::min(lengths[i], size);
    out.SetString(i, std::string(texts.string(i).substr(start < 0 ? start + size : start, length)));
  }
}

TF_REGISTER_KERNEL(Substr, kCpu, Substr);

}  // namespace
}  // namespace tf
