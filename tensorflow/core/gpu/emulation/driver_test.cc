// What only the emulation can show, as it has a second GPU.

#include <cuda_runtime.h>
#include <gtest/gtest.h>

#include "tensorflow/core/framework/device.h"

namespace tf {
namespace {

TEST(Driver, TheCallersDeviceIsRestored) {
  const Tensor x = Tensor::Scalar(DType::kFloat32, 3).On(Device::kGpu);
  EXPECT_EQ(BackendOf(Device::kGpu).Convert(x, DType::kInt32).ToInt(), 3);
  int device = 0;
  ASSERT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(device, 1);
}

TEST(Driver, TheEmulationNoticesWorkOnAnotherDevice) {
  void* memory = nullptr;
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_DEATH(cudaMalloc(&memory, 1), "the GPU that the caller had chosen");
}

}  // namespace
}  // namespace tf
