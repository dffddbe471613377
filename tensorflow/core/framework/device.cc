#include "tensorflow/core/framework/device.h"

#include <cstring>

#include "tensorflow/core/platform/error.h"

namespace tf {
namespace {

DeviceBackend* backends[kDeviceCount] = {};

}  // namespace

void RegisterBackend(Device device, DeviceBackend* backend) {
  backends[static_cast<int>(device)] = backend;
}

DeviceBackend* FindBackend(Device device) { return backends[static_cast<int>(device)]; }

DeviceBackend& BackendOf(Device device) {
  DeviceBackend* backend = FindBackend(device);
  if (backend == nullptr) Fail(Code::kFailedPrecondition, "this build has no GPU support");
  return *backend;
}

void CopyData(const Tensor& from, const Tensor& to) {
  if (from.size() == 0) return;
  const Device device = from.device() != Device::kCpu ? from.device() : to.device();
  if (device != Device::kCpu) return BackendOf(device).Copy(from, to);
  std::memcpy(to.data(), from.data(), from.byte_size());
  if (to.dtype() == DType::kString) to.OwnStrings();
}

}  // namespace tf
