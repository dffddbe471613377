// The eager API's opaque types from the inside.

#ifndef TENSORFLOW_C_EAGER_OBJECTS_H_
#define TENSORFLOW_C_EAGER_OBJECTS_H_

#include <deque>
#include <string>
#include <vector>

#include "tensorflow/c/call_builder.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/core/framework/variable.h"

struct TFE_Context {
  TFE_ContextDevicePlacementPolicy policy;
  tf::SharedFunctions functions;
  tf::VariableStore variables;
};

struct TFE_TensorHandle {
  tf::Tensor tensor;
};

struct TFE_Op {
  TFE_Context* context;
  std::string name;
  std::string device;
  tf::CallBuilder builder;
  mutable std::deque<TFE_TensorHandle> inputs;

  std::vector<tf::Operand> operands() const {
    std::vector<tf::Operand> all;
    for (const TFE_TensorHandle& input : inputs) all.emplace_back(input.tensor);
    return all;
  }
  tf::OpCall call() const { return {builder.op(), operands(), builder.attrs()}; }
};

#endif  // TENSORFLOW_C_EAGER_OBJECTS_H_
