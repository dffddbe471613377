#include "tensorflow/core/runtime/remote.h"

#include <atomic>
#include <typeinfo>
#include <utility>

#include "tensorflow/core/framework/device_name.h"
#include "tensorflow/core/runtime/run_context.h"

namespace tf {
namespace {

// Readers take no lock, so each setting is kept for good.
std::atomic<const std::shared_ptr<Cluster>*> default_cluster = nullptr;

std::shared_ptr<Cluster> DefaultCluster() {
  const std::shared_ptr<Cluster>* cluster = default_cluster;
  return cluster != nullptr ? *cluster : nullptr;
}

}  // namespace

const RemoteVariable* AsRemoteVariable(const Tensor& tensor) {
  const Buffer* buffer = tensor.dtype() == DType::kResource ? tensor.buffer() : nullptr;
  const bool is_remote = buffer != nullptr && typeid(*buffer) == typeid(RemoteVariable);
  return is_remote ? static_cast<const RemoteVariable*>(buffer) : nullptr;
}

void SetDefaultCluster(std::shared_ptr<Cluster> cluster) {
  default_cluster = new std::shared_ptr<Cluster>(std::move(cluster));
}

bool MayBeRemote(std::string_view device) {
  return default_cluster != nullptr && NamesTask(device);
}

std::shared_ptr<Cluster> ClusterFor(const RunContext* run, std::span<const Tensor> inputs) {
  if (run != nullptr && run->cluster != nullptr) return run->cluster;
  for (const Tensor& input : inputs) {
    if (const RemoteVariable* variable = AsRemoteVariable(input)) return variable->cluster;
  }
  return DefaultCluster();
}

std::shared_ptr<Cluster> ClusterFor(Operands inputs) {
  for (const Operand& input : inputs) {
    if (const RemoteVariable* variable = AsRemoteVariable(*input.value)) return variable->cluster;
  }
  return DefaultCluster();
}

}  // namespace tf
