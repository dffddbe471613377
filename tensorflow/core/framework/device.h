// The memory of devices other than the CPU.

#ifndef TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_
#define TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>

#include "tensorflow/core/framework/tensor.h"

namespace tf {

struct DeviceFacts {
  std::string name;
  int capability = 0;     // 86 for 8.6.
  std::string fault;      // Why the device cannot be used. Empty if it can.
  bool is_there = false;  // With a fault: the machine has one, which needs mending.
};

// The bytes that tensors hold.
struct MemoryUse {
  int64_t current = 0;
  int64_t peak = 0;
};

class DeviceBackend {
 public:
  virtual ~DeviceBackend() = default;
  // The first call of either starts the driver. Neither fails for want of one.
  virtual bool IsUsable() = 0;
  virtual DeviceFacts Facts() = 0;
  // The buffer's data() is null if there is not enough memory, and only then.
  virtual std::shared_ptr<Buffer> Allocate(size_t bytes) = 0;
  // At least one side is this device. Memory of the CPU is done with when the call returns.
  virtual void Copy(const Tensor& from, const Tensor& to) = 0;
  // A copy on this device of a tensor that never changes. It is kept while that tensor lives.
  virtual Tensor CopyOfConstant(const Tensor& constant) = 0;
  // A tensor of this device in another type that its kernels know.
  virtual Tensor Convert(const Tensor& x, DType dtype) = 0;
  // Waits for the work that was queued.
  virtual void Synchronize() = 0;
  virtual MemoryUse Memory(bool reset_peak) = 0;
  // Names a folder of Python packages, which may hold the vendor's libraries.
  virtual void AddPackageFolder(std::string folder) = 0;
};

void RegisterBackend(Device device, DeviceBackend* backend);
// Null if this build has none for the device.
DeviceBackend* FindBackend(Device device);
// Fails if this build has none for the device.
DeviceBackend& BackendOf(Device device);

// Fills `to`, which has the type and size of `from`, wherever each is.
void CopyData(const Tensor& from, const Tensor& to);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_DEVICE_H_
