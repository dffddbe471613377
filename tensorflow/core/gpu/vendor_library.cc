#include "tensorflow/core/gpu/vendor_library.h"

#include <dlfcn.h>

#include <cstdio>
#include <mutex>
#include <utility>
#include <vector>

#include "tensorflow/core/platform/error.h"

namespace tf::gpu {
namespace {

std::mutex mutex;  // Guards the folders.

std::vector<std::string>& Folders() {
  static auto* folders = new std::vector<std::string>;
  return *folders;
}

void* Open(const char* file, const char* folder_in_wheel) {
  std::lock_guard lock(mutex);
  // One that the process has already, as PyTorch's may be, comes first.
  if (void* loaded = dlopen(file, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  for (const std::string& folder : Folders()) {
    const std::string path = Join({folder, "/", folder_in_wheel, "/", file});
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  void* library = dlopen(file, RTLD_NOW);
  if (library == nullptr) Fail(Code::kNotFound, std::string(dlerror()));
  return library;
}

}  // namespace

void LookForLibrariesIn(std::string folder) {
  std::lock_guard lock(mutex);
  Folders().push_back(std::move(folder));
}

VendorLibrary::VendorLibrary(const char* file, const char* folder_in_wheel)
    : file_(file), handle_(Open(file, folder_in_wheel)) {}

void* VendorLibrary::Address(const char* name) const {
  void* function = dlsym(handle_, name);
  if (function == nullptr) Fail(Code::kNotFound, file_, " lacks ", name);
  return function;
}

bool LoadOrWarn(const char* ops, const char* product, FunctionRef<void()> load) {
  try {
    load();
    return true;
  } catch (const Error& error) {
    std::fprintf(stderr,
                 "tensorflow: %s run on the CPU: %s. Install %s, as the extra "
                 "tfci-tensorflow[and-cuda] does.\n",
                 ops, error.what(), product);
    return false;
  }
}

Scaling ScalingFor(bool is_double) {
  static constexpr float kFloats[] = {1, 0};
  static constexpr double kDoubles[] = {1, 0};
  if (is_double) return {&kDoubles[0], &kDoubles[1]};
  return {&kFloats[0], &kFloats[1]};
}

}  // namespace tf::gpu
