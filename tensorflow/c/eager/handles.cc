// The eager API's tensors.

#include <string>

#include "tensorflow/c/eager/objects.h"
#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/framework/placement.h"

namespace tf {
namespace {

const Handle& HandleOf(const TFE_TensorHandle* handle) { return Handle::Of(ValueOf(handle)); }
const Shape& ShapeOf(const TFE_TensorHandle* handle) { return *ValueOf(handle)->operand().shape; }

// A tensor for another task stays here, and travels with each op that it is given to there.
Device DeviceForCopies(TFE_Context& context, const char* requested) {
  const DeviceName name = DeviceName::Parse(requested);
  const std::shared_ptr<cluster::Member> member = context.seat().member;
  if (member != nullptr && member->tasks().Find(requested) != cluster::kHere) return Device::kCpu;
  const bool to_gpu = name.type == "GPU" && UsesGpu();
  const bool is_here = member != nullptr || name.job.empty() || name.job == "localhost";
  Require((to_gpu || name.type == "CPU") && name.index <= 0 && is_here, "there is no device '",
          requested, "'");
  return to_gpu ? Device::kGpu : Device::kCpu;
}

}  // namespace
}  // namespace tf

using tf::Guard;
using tf::Guarded;
using tf::Handle;
using tf::HandleOf;
using tf::ShapeOf;

TFE_TensorHandle* TFE_NewTensorHandle(const TF_Tensor* tensor, TF_Status* status) {
  return Guarded(status,
                 [&] { return new TFE_TensorHandle{Handle::Eager(tf::TensorFromC(tensor))}; });
}

void TFE_DeleteTensorHandle(TFE_TensorHandle* h) { delete h; }

TF_DataType TFE_TensorHandleDataType(TFE_TensorHandle* h) {
  return static_cast<TF_DataType>(h->value->operand().dtype);
}

int TFE_TensorHandleNumDims(TFE_TensorHandle* h, TF_Status* status) {
  int rank = -1;
  Guard(status, [&] { rank = ShapeOf(h).rank(); });
  return rank;
}

int64_t TFE_TensorHandleNumElements(TFE_TensorHandle* h, TF_Status* status) {
  int64_t count = -1;
  Guard(status, [&] { count = ShapeOf(h).num_elements(); });
  return count;
}

int64_t TFE_TensorHandleDim(TFE_TensorHandle* h, int index, TF_Status* status) {
  int64_t size = -1;
  Guard(status, [&] {
    const tf::Shape& shape = ShapeOf(h);
    tf::Require(index >= 0 && index < shape.rank(), "the shape ", shape, " has no axis ", index);
    size = shape[index];
  });
  return size;
}

const char* TFE_TensorHandleDeviceName(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] {
    static const auto* const names =
        new std::string[]{FullName(tf::Device::kCpu), FullName(tf::Device::kGpu)};
    const Handle& handle = HandleOf(h);
    if (handle.foreign()) return handle.foreign()->device_name().c_str();
    if (const auto* variable = AsRemoteVariable(handle.tensor())) return variable->device.c_str();
    return names[static_cast<int>(handle.tensor().device())].c_str();
  });
}

const char* TFE_TensorHandleBackingDeviceName(TFE_TensorHandle* h, TF_Status* status) {
  return TFE_TensorHandleDeviceName(h, status);
}

TFE_TensorHandle* TFE_TensorHandleCopySharingTensor(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] { return new TFE_TensorHandle{tf::ValueOf(h)}; });
}

TFE_TensorHandle* TFE_TensorHandleCopyToDevice(TFE_TensorHandle* h, TFE_Context* ctx,
                                               const char* device_name, TF_Status* status) {
  return Guarded(status, [&] {
    if (const tf::Value copy = ctx->custom_devices.CopyTo(device_name, tf::ValueOf(h)))
      return new TFE_TensorHandle{copy};
    const tf::Device device = tf::DeviceForCopies(*ctx, device_name);
    return new TFE_TensorHandle{Handle::Eager(HandleOf(h).tensor().On(device))};
  });
}

TF_Tensor* TFE_TensorHandleResolve(TFE_TensorHandle* h, TF_Status* status) {
  return Guarded(status, [&] { return tf::TensorToC(HandleOf(h).tensor()).release(); });
}
