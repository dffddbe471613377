// Ops, their kernels and their gradients, by name. Each is registered where it is written:
//
//   TF_REGISTER_OP(Relu, .inputs = "features: T", .outputs = "activations: T", ...);
//   TF_REGISTER_KERNEL(Relu, kCpu, ReluKernel);
//   TF_REGISTER_KERNEL(Reshape, kCpu, ReshapeKernel, {.all_types = true});
//   TF_REGISTER_GRADIENT(Relu, ReluGradient);
//
// Only these macros refer to such code, so that a build can drop an op here and nowhere else.
// Registration happens while the library loads, before other globals are initialized. Afterwards
// the registry is read-only.

#ifndef TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_
#define TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_

#include <atomic>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/op_def.h"

namespace tf {

class GradientContext;
class KernelContext;
class OpCall;
struct Operand;

using KernelFn = void (*)(KernelContext&);
using GradientFn = void (*)(GradientContext&);

struct KernelOptions {
  // The kernel takes tensors as they are. Otherwise it sees each input and output in its
  // ComputeType, and must take types from those, not from attrs.
  bool all_types = false;
  // A GPU kernel takes float16 as it is. Otherwise it sees that as float32.
  bool float16 = false;
  // Bit i says that a GPU kernel reads input i on the CPU, as it would a shape or an axis.
  uint32_t host_inputs = 0;
  // The same for the last input, where a list comes before it.
  bool ends_on_host = false;
  // Whether a GPU kernel can do this call. Null accepts all.
  bool (*accepts)(const OpCall&, std::span<const Operand>) = nullptr;
};

struct Kernel : KernelOptions {
  KernelFn run = nullptr;
};

struct Op : OpDef {
  Kernel kernels[kDeviceCount] = {};
  GradientFn gradient = nullptr;
  mutable std::atomic<bool> has_run = false;  // Shows which ops a test or a model has used.
};

// Null if there is no such op.
const Op* FindOpOrNull(std::string_view name);

// Fails with kNotFound if there is no such op.
const Op& FindOp(std::string_view name);

// Sorted by name.
std::vector<const Op*> AllOps();

// These fail on a second registration. `name` must outlive the registry.
void RegisterOp(const char* name, const OpSpec& spec);
void RegisterKernel(const char* name, Device device, KernelFn kernel, KernelOptions options = {});
void RegisterGradient(const char* name, GradientFn gradient);

}  // namespace tf

// Runs a statement while the library loads. With ELF, the reference to it lies in a section that is
// named after the op, so a build can remove it, and the linker then all that only it reaches.
#ifdef __ELF__
#define TF_INTERNAL_AT_LOAD(role, name, id, ...)                                            \
  [[gnu::used, gnu::section(".init_array.tf_" #role "." #name)]] static void (*id)() = [] { \
    __VA_ARGS__;                                                                            \
  }
#else
#define TF_INTERNAL_AT_LOAD(role, name, id, ...) \
  [[maybe_unused]] static const bool id = [] {   \
    __VA_ARGS__;                                 \
    return true;                                 \
  }()
#endif

#define TF_REGISTER_OP(name, ...) \
  TF_INTERNAL_AT_LOAD(op, name, op_##name, ::tf::RegisterOp(#name, {__VA_ARGS__}))

#define TF_REGISTER_KERNEL(name, device, ...)                 \
  TF_INTERNAL_AT_LOAD(kernel, name, kernel_##name##_##device, \
                      ::tf::RegisterKernel(#name, ::tf::Device::device, __VA_ARGS__))

#define TF_REGISTER_GRADIENT(name, ...) \
  TF_INTERNAL_AT_LOAD(gradient, name, gradient_##name, ::tf::RegisterGradient(#name, __VA_ARGS__))

#endif  // TENSORFLOW_CORE_FRAMEWORK_REGISTRY_H_
