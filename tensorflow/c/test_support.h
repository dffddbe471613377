// Short forms of the eager API, for tests.

#ifndef TENSORFLOW_C_TEST_SUPPORT_H_
#define TENSORFLOW_C_TEST_SUPPORT_H_

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/c/eager/c_api_experimental.h"

namespace tf::testing {

using Floats = std::vector<float>;
using Handle = std::shared_ptr<TFE_TensorHandle>;

class EagerTest : public ::testing::Test {
 protected:
  EagerTest() {
    TFE_ContextOptions* options = TFE_NewContextOptions();
    context = TFE_NewContext(options, status);
    TFE_DeleteContextOptions(options);
  }
  ~EagerTest() override {
    TFE_DeleteContext(context);
    TF_DeleteStatus(status);
  }

  static Handle Own(TFE_TensorHandle* handle) { return {handle, TFE_DeleteTensorHandle}; }

  // A matrix of two rows.
  Handle Matrix(const Floats& values) {
    const int64_t dims[] = {2, static_cast<int64_t>(values.size() / 2)};
    TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, 2, values.size() * sizeof(float));
    std::ranges::copy(values, static_cast<float*>(TF_TensorData(tensor)));
    const Handle handle = Own(TFE_NewTensorHandle(tensor, status));
    TF_DeleteTensor(tensor);
    return handle;
  }

  // Empty after a failure.
  Floats Read(const Handle& handle) {
    if (handle == nullptr) return {};
    TF_Tensor* tensor = TFE_TensorHandleResolve(handle.get(), status);
    if (tensor == nullptr) return {};
    const float* data = static_cast<float*>(TF_TensorData(tensor));
    const Floats values(data, data + TF_TensorElementCount(tensor));
    TF_DeleteTensor(tensor);
    return values;
  }

  std::string DeviceOf(const Handle& handle) {
    return TFE_TensorHandleDeviceName(handle.get(), status);
  }

  // Returns the op's output, or null if it has none or fails. Ops on variables get float32.
  Handle Run(const std::string& name, const std::vector<Handle>& inputs,
             const std::string& device = "") {
    TFE_Op* op = TFE_NewOp(context, name.c_str(), status);
    TFE_OpSetDevice(op, device.c_str(), status);
    for (const Handle& input : inputs) TFE_OpAddInput(op, input.get(), status);
    if (name.find("Var") != name.npos) TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
    if (name == "VarHandleOp") TFE_OpSetAttrShape(op, "shape", nullptr, -1, status);
    TFE_TensorHandle* output = nullptr;
    int count = 1;
    TFE_Execute(op, &output, &count, status);
    TFE_DeleteOp(op);
    return output != nullptr ? Own(output) : nullptr;
  }

  // Whether the last call ended with that code, and with those words in its message.
  ::testing::AssertionResult Ended(TF_Code code, const std::string& words = "") {
    const std::string message = TF_Message(status);
    if (TF_GetCode(status) == code && message.find(words) != message.npos)
      return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "code " << TF_GetCode(status) << ": " << message;
  }

  TF_Status* const status = TF_NewStatus();
  TFE_Context* context;
};

}  // namespace tf::testing

#endif  // TENSORFLOW_C_TEST_SUPPORT_H_
