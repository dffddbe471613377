// The GPU as the framework sees it: whether there is one, its memory, and copies.

#include <atomic>
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

#include "tensorflow/core/framework/device.h"
#include "tensorflow/core/framework/registry.h"
#include "tensorflow/core/gpu/cuda/driver.h"
#include "tensorflow/core/gpu/launch.h"
#include "tensorflow/core/gpu/pool_allocator.h"
#include "tensorflow/core/gpu/vendor_library.h"
#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/platform/long_work.h"
#include "tensorflow/core/platform/os.h"

namespace tf::gpu {
namespace {

constexpr char kForked[] =
    "this process was forked after the GPU was started, which CUDA does not allow; start it with "
    "multiprocessing's method 'spawn'";

std::atomic<bool> was_started = false, is_forked = false;

// Never destroyed, since tensors may outlive it.
PoolAllocator& Pool() {
  static auto* pool = new PoolAllocator;
  return *pool;
}

void RequireNotForked() {
  if (is_forked) Fail(Code::kFailedPrecondition, kForked);
}

class GpuBuffer final : public Buffer {
 public:
  explicit GpuBuffer(size_t bytes) : size_(PoolAllocator::SizeClass(bytes)) {
    data_ = Pool().Take(size_);
  }
  ~GpuBuffer() override {
    if (data_ != nullptr && !is_forked) Pool().Give(data_, size_);
  }
  Device device() const override { return Device::kGpu; }

 private:
  size_t size_;
};

const Hardware& Started() {
  static const Hardware* hardware = [] {
    was_started = true;
    const auto* found = new Hardware(Start());
    if (found->is_there && !found->fault.empty()) {
      std::fprintf(stderr, "tensorflow: running on the CPU, since the GPU cannot be used: %s\n",
                   found->fault.c_str());
    }
    return found;
  }();
  return *hardware;
}

class Backend final : public DeviceBackend {
 public:
  Backend() {
    os::AtFork(nullptr, nullptr, [] { is_forked = was_started.load(); });
  }

  bool IsUsable() override { return !is_forked && Started().fault.empty(); }

  DeviceFacts Facts() override {
    if (is_forked) return {.fault = kForked};
    return {Started().name, Started().capability, Started().fault, Started().is_there};
  }

  std::shared_ptr<Buffer> Allocate(size_t bytes) override {
    if (!IsUsable()) Fail(Code::kFailedPrecondition, "there is no GPU: ", Facts().fault);
    return std::make_shared<GpuBuffer>(bytes);
  }

  void Copy(const Tensor& from, const Tensor& to) override {
    RequireNotForked();
    QueueCopy(to.data(), from.data(), from.byte_size());
    // CUDA stages ordinary memory before it returns. Another library's may be pinned, and is not.
    const bool is_foreign = from.device() == Device::kCpu && !from.buffer()->is_private();
    if (to.device() == Device::kCpu || is_foreign) Wait();
  }

  Tensor CopyOfConstant(const Tensor& constant) override {
    std::lock_guard lock(mutex_);
    const Key key = {constant.shared_buffer(), constant.dtype()};
    if (const auto found = constants_.find(key); found != constants_.end()) {
      return found->second.Reshaped(constant.shape());
    }
    if (constants_.size() >= next_sweep_ || constant.byte_size() >= kWorthASweep) {
      std::erase_if(constants_,
                    [](const auto& entry) { return entry.first.first.use_count() == 1; });
      next_sweep_ = 2 * constants_.size() + 16;
    }
    return constants_.emplace(key, constant.On(Device::kGpu)).first->second;
  }

  Tensor Convert(const Tensor& x, DType dtype) override { return Converted(x, dtype); }

  void Synchronize() override {
    const LongWork long_work;
    Wait();
  }

  MemoryUse Memory(bool reset_peak) override { return Pool().Use(reset_peak); }

  void AddPackageFolder(std::string folder) override { LookForLibrariesIn(std::move(folder)); }

 private:
  // Holding the buffer keeps it from being reused, or updated in place.
  using Key = std::pair<std::shared_ptr<Buffer>, DType>;
  static constexpr size_t kWorthASweep = 1 << 16;

  std::mutex mutex_;
  std::map<Key, Tensor> constants_;
  size_t next_sweep_ = 0;
};

TF_INTERNAL_AT_LOAD(backend, gpu, backend, RegisterBackend(Device::kGpu, new Backend));

}  // namespace

void FailInCuda(const char* message) { Fail(Code::kInternal, "CUDA failed: ", message); }

}  // namespace tf::gpu
