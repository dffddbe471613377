// An example of a custom device. Like an accelerator, it has memory of its own, in which a float32
// matrix lies column by column, and a few kernels. It hands all other ops to the host.
//
//   tf.experimental.register_custom_device("column_device.so", "/device:COLUMNS:0")

#include <tensorflow/c/eager/c_api_experimental.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace {

template <auto destroy>
struct Deleter {
  void operator()(auto* object) const { destroy(object); }
};
using Handle = std::unique_ptr<TFE_TensorHandle, Deleter<TFE_DeleteTensorHandle>>;
using HostTensor = std::unique_ptr<TF_Tensor, Deleter<TF_DeleteTensor>>;
using Op = std::unique_ptr<TFE_Op, Deleter<TFE_DeleteOp>>;

struct Device {
  std::string name;
};

struct Matrix {
  int64_t rows, columns;
  std::vector<float> values = std::vector<float>(rows * columns);

  float& at(int64_t row, int64_t column) { return values[column * rows + row]; }
};

std::atomic<int> own_kernels_run = 0;

bool Failed(TF_Status* status) { return TF_GetCode(status) != TF_OK; }

bool IsOn(const Device& device, TFE_TensorHandle* handle, TF_Status* status) {
  return device.name == TFE_TensorHandleDeviceName(handle, status);
}

Matrix& MatrixOf(TFE_TensorHandle* on_device, TF_Status* status) {
  return *static_cast<Matrix*>(TFE_TensorHandleDevicePointer(on_device, status));
}

TFE_TensorHandle* NewHandle(TFE_Context* context, const Device& device, Matrix matrix,
                            TF_Status* status) {
  TFE_CustomDeviceTensorHandleMethods methods;
  methods.num_dims = [](void*, TF_Status*) { return 2; };
  methods.dim = [](void* data, int axis, TF_Status*) {
    return axis == 0 ? static_cast<Matrix*>(data)->rows : static_cast<Matrix*>(data)->columns;
  };
  methods.deallocator = [](void* data) { delete static_cast<Matrix*>(data); };
  return TFE_NewCustomDeviceTensorHandle(context, device.name.c_str(), TF_FLOAT,
                                         new Matrix(std::move(matrix)), methods, status);
}

// What is no float32 matrix stays on the host.
TFE_TensorHandle* CopyToDevice(TFE_Context* context, TFE_TensorHandle* tensor, TF_Status* status,
                               void* info) {
  const Device& device = *static_cast<Device*>(info);
  const bool fits =
      TFE_TensorHandleDataType(tensor) == TF_FLOAT && TFE_TensorHandleNumDims(tensor, status) == 2;
  if (!fits || IsOn(device, tensor, status))
    return TFE_TensorHandleCopySharingTensor(tensor, status);
  const HostTensor host(TFE_TensorHandleResolve(tensor, status));
  if (Failed(status)) return nullptr;
  Matrix matrix{TF_Dim(host.get(), 0), TF_Dim(host.get(), 1)};
  const float* next = static_cast<float*>(TF_TensorData(host.get()));
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t column = 0; column < matrix.columns; ++column) matrix.at(row, column) = *next++;
  }
  return NewHandle(context, device, std::move(matrix), status);
}

TFE_TensorHandle* CopyFromDevice(TFE_Context*, TFE_TensorHandle* tensor, const char*,
                                 TF_Status* status, void*) {
  Matrix& matrix = MatrixOf(tensor, status);
  const int64_t dims[] = {matrix.rows, matrix.columns};
  const HostTensor host(TF_AllocateTensor(TF_FLOAT, dims, 2, matrix.values.size() * sizeof(float)));
  float* next = static_cast<float*>(TF_TensorData(host.get()));
  for (int64_t row = 0; row < matrix.rows; ++row) {
    for (int64_t column = 0; column < matrix.columns; ++column) *next++ = matrix.at(row, column);
  }
  return TFE_NewTensorHandle(host.get(), status);
}

// Adds or multiplies two matrices of one shape that are here. Null for any other call.
TFE_TensorHandle* RunOwnKernel(const TFE_Op* op, const Device& device, TF_Status* status) {
  const std::string name = TFE_OpGetName(op, status);
  if (name != "AddV2" && name != "Mul") return nullptr;
  TFE_TensorHandle* left = TFE_OpGetFlatInput(op, 0, status);
  TFE_TensorHandle* right = TFE_OpGetFlatInput(op, 1, status);
  if (!IsOn(device, left, status) || !IsOn(device, right, status)) return nullptr;
  Matrix result = MatrixOf(left, status);
  const Matrix& other = MatrixOf(right, status);
  if (result.rows != other.rows || result.columns != other.columns) return nullptr;
  for (size_t i = 0; i < other.values.size(); ++i) {
    name == "Mul" ? result.values[i] *= other.values[i] : result.values[i] += other.values[i];
  }
  ++own_kernels_run;
  return NewHandle(TFE_OpGetContext(op, status), device, std::move(result), status);
}

// Runs the same op with its inputs copied to the host, and brings the outputs here.
void RunOnHost(const TFE_Op* op, int* count, TFE_TensorHandle** outputs, TF_Status* status,
               Device& device) {
  TFE_Context* context = TFE_OpGetContext(op, status);
  const Op twin(TFE_NewOp(context, TFE_OpGetName(op, status), status));
  if (Failed(status)) return;
  TFE_OpAddAttrs(twin.get(), TFE_OpGetAttrs(op));
  for (int i = 0; i < TFE_OpGetFlatInputCount(op, status); ++i) {
    TFE_TensorHandle* input = TFE_OpGetFlatInput(op, i, status);
    const Handle on_host(TFE_TensorHandleCopyToDevice(input, context, "/device:CPU:0", status));
    if (Failed(status)) return;
    TFE_OpAddInput(twin.get(), on_host.get(), status);
  }
  TFE_Execute(twin.get(), outputs, count, status);
  if (Failed(status)) return;
  for (int i = 0; i < *count; ++i) {
    const Handle on_host(outputs[i]);
    outputs[i] = Failed(status) ? nullptr : CopyToDevice(context, on_host.get(), status, &device);
  }
}

void Execute(const TFE_Op* op, int* count, TFE_TensorHandle** outputs, TF_Status* status,
             void* info) {
  Device& device = *static_cast<Device*>(info);
  if (TFE_TensorHandle* result = RunOwnKernel(op, device, status)) {
    outputs[0] = result;
    *count = 1;
  } else if (!Failed(status)) {
    RunOnHost(op, count, outputs, status, device);
  }
}

}  // namespace

extern "C" {

[[gnu::visibility("default")]] void TFE_InitCustomDevice(TFE_Context* context, const char* name,
                                                         TF_Status* status) {
  TFE_CustomDevice device;
  device.copy_tensor_to_device = CopyToDevice;
  device.copy_tensor_from_device = CopyFromDevice;
  device.execute = Execute;
  device.delete_device = [](void* info) { delete static_cast<Device*>(info); };
  TFE_RegisterCustomDevice(context, device, name, new Device{name}, status);
}

// Shows a program where its ops have run.
[[gnu::visibility("default")]] int ColumnDeviceKernelsRun() { return own_kernels_run; }

}  // extern "C"
