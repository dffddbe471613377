#include <gtest/gtest.h>

#include <random>
#include <vector>

#include "tensorflow/core/kernels/blas.h"

namespace tf {
namespace {

// Small integers have exact sums in any order.
TEST(HighwayProduct, EqualsPlainLoopsInEveryLayout) {
  std::mt19937 random(1);
  const auto numbers = [&](int64_t count) {
    std::vector<float> values(count);
    for (float& value : values) value = static_cast<int>(random() % 9) - 4;
    return values;
  };
  for (int trial = 0; trial < 64; ++trial) {
    // One side in turn is longer than a block.
    const auto side = [&](int which) {
      return int64_t{1} + random() % (trial % 3 == which ? 600 : 20);
    };
    Product p = {.m = int64_t(side(0)),
                 .n = int64_t(side(1)),
                 .k = int64_t(side(2)),
                 .transpose_a = (trial & 4) != 0,
                 .transpose_b = (trial & 8) != 0,
                 .accumulate = (trial & 16) != 0};
    for (int64_t* stride : {&p.a_stride, &p.b_stride, &p.out_stride}) *stride += random() % 3;
    const std::vector<float> a = numbers((p.transpose_a ? p.k : p.m) * p.a_stride);
    const std::vector<float> b = numbers((p.transpose_b ? p.n : p.k) * p.b_stride);
    std::vector<float> wanted = numbers(p.m * p.out_stride), got = wanted;
    PlainProduct<float>(p, a.data(), b.data(), wanted.data());
    HighwayProduct(p, a.data(), b.data(), got.data());
    ASSERT_EQ(got, wanted) << "trial " << trial;
  }
}

}  // namespace
}  // namespace tf
