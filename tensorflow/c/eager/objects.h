// The eager API's opaque types from the inside.

#ifndef TENSORFLOW_C_EAGER_OBJECTS_H_
#define TENSORFLOW_C_EAGER_OBJECTS_H_

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "tensorflow/c/call_builder.h"
#include "tensorflow/c/eager/c_api.h"
#include "tensorflow/c/eager/custom_devices.h"
#include "tensorflow/core/cluster/member.h"
#include "tensorflow/core/distributed/peers.h"
#include "tensorflow/core/framework/variable.h"
#include "tensorflow/core/runtime/handle.h"

namespace tf {

// A context's place in a cluster. Both are null if it has none.
struct Seat {
  std::shared_ptr<cluster::Peers> peers;
  std::shared_ptr<cluster::Member> member;
};

}  // namespace tf

struct TFE_Context {
  tf::Seat seat() {
    const std::lock_guard lock(seat_mutex);
    return own_seat;
  }

  TFE_ContextDevicePlacementPolicy policy;
  tf::SharedFunctions functions;
  tf::VariableStore variables;
  tf::CustomDevices custom_devices{this};
  std::mutex seat_mutex;
  tf::Seat own_seat;
};

struct TFE_TensorHandle {
  tf::Value value;  // Never symbolic.
};

struct TFE_Op {
  TFE_Context* context;
  std::string name;
  std::string device;
  tf::CallBuilder builder;
  mutable std::deque<TFE_TensorHandle> inputs;

  std::vector<tf::Operand> operands() const {
    std::vector<tf::Operand> all;
    for (const TFE_TensorHandle& input : inputs) all.push_back(input.value->operand());
    return all;
  }
  tf::OpCall call() const { return {builder.op(), operands(), builder.attrs()}; }
};

namespace tf {

inline const Value& ValueOf(const TFE_TensorHandle* handle) {
  Require(handle != nullptr, "the handle is null");
  return handle->value;
}

}  // namespace tf

#endif  // TENSORFLOW_C_EAGER_OBJECTS_H_
