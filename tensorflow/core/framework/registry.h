// Ops, their kernels and their gradients, by name. Each is registered where it is written:
//
//   TF_REGISTER_OP(Relu, .inputs = "features: T", .outputs = "activations: T", ...);
//   TF_REGISTER_KERNEL(Relu, kCpu, ReluKernel);
//   TF_REGISTER_GRADIENT(Relu, ReluGradient);
//
// Only these macros refer to such code, so that a build can drop an op here and nowhere else.
// Registration happens while the library loads; afterwards the registry is read-only.

#ifndef TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_
#define TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_

#include <string_view>
#include <vector>

#include "tensorflow/core/framework/op_def.h"

namespace tf {

class GradientContext;
class KernelContext;

using KernelFn = void (*)(KernelContext&);
using GradientFn = void (*)(GradientContext&);

struct Op : OpDef {
  KernelFn kernels[kDeviceCount] = {};
  GradientFn gradient = nullptr;
};

// Fails with kNotFound if there is no such op.
const Op& FindOp(std::string_view name);

// Sorted by name.
std::vector<const Op*> AllOps();

// These fail on a second registration. `name` must outlive the registry.
bool RegisterOp(const char* name, const OpSpec& spec);
bool RegisterKernel(const char* name, Device device, KernelFn kernel);
bool RegisterGradient(const char* name, GradientFn gradient);

}  // namespace tf

#define TF_REGISTER_OP(name, ...) \
  [[maybe_unused]] static const bool op_##name = ::tf::RegisterOp(#name, {__VA_ARGS__})

#define TF_REGISTER_KERNEL(name, device, ...)                   \
  [[maybe_unused]] static const bool kernel_##name##_##device = \
      ::tf::RegisterKernel(#name, ::tf::Device::device, __VA_ARGS__)

#define TF_REGISTER_GRADIENT(name, ...) \
  [[maybe_unused]] static const bool gradient_##name = ::tf::RegisterGradient(#name, __VA_ARGS__)

#endif  // TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_
