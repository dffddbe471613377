// Chooses the device for each kernel and variable. docs/framework/gpu.md has the rules.

#ifndef TENSORFLOW_CORE_FRAMEWORK_PLACEMENT_H_
#define TENSORFLOW_CORE_FRAMEWORK_PLACEMENT_H_

#include <span>
#include <string>
#include <string_view>

#include "tensorflow/core/framework/kernel.h"

namespace tf {

// Whether ops may go to a GPU. The first call starts the driver, and fixes the visibility.
bool UsesGpu();
// Fails with kFailedPrecondition if it is too late for a change.
void SetGpuVisible(bool visible);
bool GpuIsVisible();

// Whether an op goes to the CPU when it cannot run where it was asked to. On by default.
void SetSoftPlacement(bool on);
bool SoftPlacement();

// Whether each op's device is written to the standard error stream.
void SetLogPlacement(bool on);
bool LogPlacement();

// Such as "/job:localhost/replica:0/task:0/device:GPU:0".
std::string FullName(Device device);

struct Placement {
  Device device = Device::kCpu;
  // The CPU's kernel runs, on inputs that stay where they are.
  bool leaves_data = false;
};

// Fails if `requested` names another process, or cannot be met while soft placement is off.
Placement Place(const OpCall& call, Operands inputs, std::span<const TensorSpec> specs,
                std::string_view requested);

// `value`, on the device where a new variable that holds it belongs.
Tensor PlaceValue(const Tensor& value, std::string_view requested);

// Register this for the GPU if the CPU's kernel reads the elements of no input but `host_inputs`.
void LeaveDataInPlace(KernelContext& context);

// Marks the thread as running a GPU kernel. Outside of one, variables show their values on the CPU.
class GpuKernelScope {
 public:
  GpuKernelScope();
  ~GpuKernelScope();
  GpuKernelScope(const GpuKernelScope&) = delete;
  GpuKernelScope& operator=(const GpuKernelScope&) = delete;

  static bool IsActive();

 private:
  bool was_active_;
};

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_PLACEMENT_H_
