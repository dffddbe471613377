// NVIDIA's libraries, which are opened when the first op needs them.

#ifndef TENSORFLOW_CORE_GPU_VENDOR_LIBRARY_H_
#define TENSORFLOW_CORE_GPU_VENDOR_LIBRARY_H_

#include <string>

#include "tensorflow/core/platform/function_ref.h"

namespace tf::gpu {

// Names a folder of Python packages. NVIDIA's wheels there are preferred to the system's libraries.
void LookForLibrariesIn(std::string folder);

class VendorLibrary {
 public:
  // Opens it for good. Fails with kNotFound if it cannot.
  VendorLibrary(const char* file, const char* folder_in_wheel);

  // Fails with kNotFound if there is no such function.
  template <typename F>
  void Find(F*& function, const char* name) const {
    function = reinterpret_cast<F*>(Address(name));
  }

 private:
  void* Address(const char* name) const;

  const char* file_;
  void* handle_;
};

// Returns whether `load` succeeds. If not, it says on the standard error stream that `ops` will run
// on the CPU until `product` is installed.
bool LoadOrWarn(const char* ops, const char* product, FunctionRef<void()> load);

// These libraries compute alpha * result + beta * output. To overwrite the output they take a 1 and
// a 0 by address: doubles for float64, and floats for the narrower types.
struct Scaling {
  const void *one, *zero;
};
Scaling ScalingFor(bool is_double);

}  // namespace tf::gpu

#endif  // TENSORFLOW_CORE_GPU_VENDOR_LIBRARY_H_
