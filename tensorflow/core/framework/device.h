// The memory of devices other than the CPU.

#ifndef TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_
#define TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_

#include <cstddef>
#include <memory>

#include "tensorflow/core/framework/tensor.h"

namespace tf {

class DeviceBackend {
 public:
  virtual ~DeviceBackend() = default;
  // The buffer's data() is null if there is not enough memory, and only then.
  virtual std::shared_ptr<Buffer> Allocate(size_t bytes) = 0;
  // At least one side is this device. Memory of the CPU is done with when the call returns.
  virtual void Copy(const Tensor& from, const Tensor& to) = 0;
};

void RegisterBackend(Device device, DeviceBackend* backend);
// Fails if this build has none for the device.
DeviceBackend& BackendOf(Device device);

// Fills `to`, which has the type and size of `from`, wherever each is.
void CopyData(const Tensor& from, const Tensor& to);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_
