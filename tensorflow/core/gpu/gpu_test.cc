// Runs every GPU kernel beside its CPU twin, on each list of arguments that the op takes.
// tools/gpu/kernels_test.py adds the edge cases.

#include <gtest/gtest.h>

#include <cmath>
#include <vector>

#include "tensorflow/core/framework/convert.h"
#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/placement.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/gpu/pool_allocator.h"

namespace tf {
namespace {

class Gpu : public testing::Test {
 protected:
  void SetUp() override {
    const DeviceFacts facts = BackendOf(Device::kGpu).Facts();
    if (!UsesGpu() && !facts.is_there) GTEST_SKIP() << "not run: " << facts.fault;
    ASSERT_EQ(facts.fault, "");
    RecordProperty("device", facts.name);
  }
};

Tensor Wave(Shape shape, double phase = 0, DType dtype = DType::kFloat32) {
  const Tensor x(DType::kFloat64, shape);
  for (int64_t i = 0; i < x.size(); ++i) x.data<double>()[i] = 3 * std::sin(phase + 1.7 * i);
  return Convert(x, dtype);
}

Tensor Vector(const Ints& values) { return Tensor::FromInts(DType::kInt32, values); }

struct Arguments {
  std::vector<Tensor> inputs;
  Attrs attrs;
  bool starts_with_variable = false;  // Input 0 is the variable's first value.
};

std::vector<Arguments> Candidates() {
  const Tensor x = Wave({9, 9}), y = Wave({9, 9}, 1), one = Tensor::Scalar(DType::kInt32, 1);
  const Tensor mask = Wave({9, 9}, 0, DType::kInt32), flags = Convert(mask, DType::kBool);
  const Tensor image = Wave({2, 4, 6, 3}), pooled = Wave({2, 2, 3, 3});
  const Attrs window = {
      {"ksize", Ints{1, 3, 3, 1}}, {"strides", Ints{1, 2, 2, 1}}, {"padding", std::string("SAME")}};
  const Tensor nine = Tensor::Scalar(DType::kInt32, 9), square = Vector({9, 9});
  const Tensor rows = Vector({3, 0, 3}).Reshaped({3, 1});
  const Tensor margins = Vector({1, 2, 0, 3}).Reshaped({2, 2});
  const Tensor key = Tensor::FromInts(DType::kInt64, {7}), counter = Vector({1, 2});
  const auto words = [](const Tensor& ints) { return Convert(ints, DType::kUint64); };
  const Tensor filter = Wave({2, 3, 3, 1}), channels = Wave({3}),
               spread = Convert(Vector({1, 2, 3}), DType::kFloat32);
  const Attrs moves = {{"strides", Ints{1, 2, 2, 1}}, {"padding", std::string("SAME")}};
  return {{{x}},
          {{x}, {{"num", 9}}},
          {{x, y, one}},
          {{one, x}, {{"num_split", 3}}},
          {{x, Vector({4, 5}), one}, {{"num_split", 2}}},
          {{x, Vector({2, 3})}},
          {{x, margins}},
          {{x, margins, Wave({})}},
          {{x, margins}, {{"mode", std::string("REFLECT")}}},
          {{square, Vector({1, 0}), Vector({3, 9}), Vector({1, 1}), Wave({2, 9})}},
          {{Vector({0, 9, 5}), nine, Wave({}), Wave({}, 1)}},
          {{x, Vector({0, 1, 2, 3, 4, 8, 8, 7, 0}), nine}},
          {{x, rows, Wave({3, 9})}},
          {{x, rows, Wave({3, 9})}, {}, true},
          {{square}, {{"dtype", DType::kFloat32}, {"seed", 1}, {"_once", true}}},
          {{square, one, nine}, {{"seed", 1}, {"_once", true}}},
          {{square, words(key), words(counter), one}},
          {{square, words(key), words(counter), one, one, nine}},
          {{image, filter}, moves},
          {{Vector({2, 4, 6, 3}), filter, pooled}, moves},
          {{Vector({2, 4, 6, 3}), filter, Wave({2, 2, 3, 1})}, moves},
          {{image, Vector({2, 3, 3, 1}), pooled}, moves},
          {{image, Vector({2, 3, 3, 1}), Wave({2, 2, 3, 1})}, moves},
          {{image, channels, channels, channels, spread}},
          {{image, Wave({2, 4, 6, 3}, 1), channels, channels, spread}},
          {{image, Wave({2, 4, 6, 3}, 1), channels, channels, spread, Wave({})}},
          {{x}, {{"DstT", DType::kInt64}}},
          {{x, y}},
          {{x, y}, {{"Tout", DType::kFloat32}}},
          {{x, Wave({9})}},
          {{x, one}},
          {{x, Vector({1, 0})}},
          {{x, Vector({2, 9, 9})}},
          {{x, Vector({0, 1, 2, 3, 4, 8, 8, 7, 0})}},
          {{x, Vector({8, 0, 3}), one}},
          {{x, y, Wave({9, 9}, 2)}},
          {{x, Vector({1, 2}), Vector({7, 5})}},
          {{x, Vector({1, 8}), Vector({9, 0}), Vector({2, -1})}},
          {{flags}},
          {{flags, one}},
          {{flags, Convert(Wave({9}, 0, DType::kInt32), DType::kBool)}},
          {{flags, x, y}},
          {{Vector({5, 7}), Wave({})}},
          {{rows, Wave({3, 9}), Vector({4, 9})}},
          {{image}, window},
          {{image, pooled, pooled}, window},
          {{Vector({2, 4, 6, 3}), pooled}, window},
          {{x}, {{"dtype", DType::kFloat32}}, true},
          {{x, Vector({8, 0})}, {{"dtype", DType::kFloat32}}, true},
          {{x, Vector({8, 0, 8}), Wave({3, 9})}, {}, true},
          {{x, y}, {}, true}};
}

// The outputs, and then the variable's value if there is one.
std::vector<Tensor> RunOn(const char* device, const Op& op, Arguments arguments) {
  std::vector<Tensor>& inputs = arguments.inputs;
  if (arguments.starts_with_variable) {
    const Tensor value = PlaceValue(inputs[0], device);
    inputs[0] = Variable::NewHandle(value.dtype(), value.shape());
    Variable::FromHandle(inputs[0]).Assign(value);
  }
  const std::vector<Operand> operands(inputs.begin(), inputs.end());
  const OpCall call(op, operands, arguments.attrs);
  const std::vector<TensorSpec> specs = call.InferOutputs(operands);
  std::vector<Tensor> outputs(specs.size());
  RunKernel(call, operands, specs, outputs, {.device = device});
  if (arguments.starts_with_variable) outputs.push_back(Variable::FromHandle(inputs[0]).Read());
  return outputs;
}

void ExpectClose(const Tensor& got, const Tensor& wanted) {
  ASSERT_TRUE(got.shape() == wanted.shape() && got.dtype() == wanted.dtype());
  const Tensor a = Convert(got.On(Device::kCpu), DType::kFloat64);
  const Tensor b = Convert(wanted, DType::kFloat64);
  for (int64_t i = 0; i < a.size(); ++i) {
    const double x = a.data<double>()[i], y = b.data<double>()[i];
    if (x == y || (std::isnan(x) && std::isnan(y))) continue;
    ASSERT_NEAR(x, y, 1e-4 * (1 + std::fabs(y))) << "element " << i;
  }
}

TEST_F(Gpu, EveryKernelAgreesWithItsTwin) {
  const std::vector<Arguments> candidates = Candidates();
  int kernels = 0;
  for (const Op* op : AllOps()) {
    const KernelFn kernel = op->kernels[static_cast<int>(Device::kGpu)].run;
    if (kernel == nullptr || kernel == LeaveDataInPlace) continue;
    SCOPED_TRACE(op->name);
    int compared = 0;
    for (const Arguments& arguments : candidates) {
      if (arguments.starts_with_variable != (op->inputs[0].dtype == DType::kResource)) continue;
      std::vector<Tensor> wanted;
      try {
        wanted = RunOn("CPU", *op, arguments);
      } catch (const Error&) {
        continue;  // The op takes other arguments.
      }
      // Where a variable is updated shows in no output, so that must not fall back to the CPU.
      SetSoftPlacement(!arguments.starts_with_variable);
      const std::vector<Tensor> got = RunOn("GPU", *op, arguments);
      for (size_t i = 0; i < got.size(); ++i) ExpectClose(got[i], wanted[i]);
      compared += arguments.starts_with_variable || got[0].device() == Device::kGpu;
    }
    EXPECT_GT(compared, 0) << "add arguments that it takes to Candidates";
    ++kernels;
  }
  EXPECT_GT(kernels, 100);
}

TEST_F(Gpu, FreedMemoryIsReused) {
  const void* first = Tensor(DType::kFloat32, {100000}, Device::kGpu).data();
  EXPECT_EQ(Tensor(DType::kFloat32, {99999}, Device::kGpu).data(), first);
}

TEST_F(Gpu, RunningOutOfMemoryIsAnErrorThatPasses) {
  try {
    Tensor(DType::kFloat32, {int64_t{1} << 45}, Device::kGpu);
    ADD_FAILURE() << "128 TiB were allocated";
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), Code::kResourceExhausted);
  }
  ExpectClose(Wave({99}).On(Device::kGpu), Wave({99}));
}

TEST_F(Gpu, AConstantIsCopiedOnceAndFreedWithItsOriginal) {
  DeviceBackend& backend = BackendOf(Device::kGpu);
  const int64_t before = backend.Memory(false).current;
  for (int i = 0; i < 20; ++i) {
    const Tensor constant = Wave({1 << 14}, i), copy = backend.CopyOfConstant(constant);
    EXPECT_EQ(backend.CopyOfConstant(constant).data(), copy.data());
    ExpectClose(copy, constant);
  }
  EXPECT_EQ(backend.Memory(false).current - before, 1 << 16);
}

TEST_F(Gpu, ASizeClassWastesLittle) {
  for (size_t bytes = 0; bytes < size_t{1} << 62; bytes += bytes / 3 + 1) {
    const size_t size = gpu::PoolAllocator::SizeClass(bytes);
    ASSERT_TRUE(size > 0 && size >= bytes && size <= bytes + bytes / 8 + 512) << bytes;
  }
}

}  // namespace
}  // namespace tf
