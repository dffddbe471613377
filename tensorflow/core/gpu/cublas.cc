#include "tensorflow/core/gpu/cublas.h"

#include <dlfcn.h>

#include <cstdio>
#include <mutex>
#include <utility>
#include <vector>

#include "tensorflow/core/gpu/cublas_api.h"
#include "tensorflow/core/gpu/cuda/driver.h"
#include "tensorflow/core/platform/error.h"

namespace tf::gpu {
namespace {

std::mutex mutex;  // Guards the folders, and the use of the handle.

std::vector<std::string>& Folders() {
  static auto* folders = new std::vector<std::string>;
  return *folders;
}

struct Library {
  cublas::Handle handle = nullptr;
  cublas::StatusString* status_string = nullptr;
  cublas::Gemm<float>* sgemm = nullptr;
  cublas::Gemm<double>* dgemm = nullptr;

  void Check(cublas::Status status) const {
    if (status != 0) Fail(Code::kInternal, "cuBLAS failed: ", status_string(status));
  }
};

void* Open() {
  std::lock_guard lock(mutex);
  // One that the process has already, as PyTorch's may be, comes first.
  if (void* loaded = dlopen(cublas::kLibrary, RTLD_NOW | RTLD_NOLOAD)) return loaded;
  for (const std::string& folder : Folders()) {
    const std::string path = Join({folder, "/", cublas::kFolderInWheel, "/", cublas::kLibrary});
    if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;
  }
  void* library = dlopen(cublas::kLibrary, RTLD_NOW);
  if (library == nullptr) Fail(Code::kNotFound, std::string(dlerror()));
  return library;
}

template <typename F>
F* Find(void* library, const char* name) {
  void* function = dlsym(library, name);
  if (function == nullptr) Fail(Code::kNotFound, cublas::kLibrary, " lacks ", name);
  return reinterpret_cast<F*>(function);
}

const Library* LoadOrWarn() {
  try {
    void* file = Open();
    Library library = {nullptr, Find<cublas::StatusString>(file, "cublasGetStatusString"),
                       Find<cublas::Gemm<float>>(file, "cublasSgemmStridedBatched"),
                       Find<cublas::Gemm<double>>(file, "cublasDgemmStridedBatched")};
    void* stream = Stream();
    library.Check(Find<cublas::Create>(file, "cublasCreate_v2")(&library.handle));
    library.Check(Find<cublas::SetStream>(file, "cublasSetStream_v2")(library.handle, stream));
    return new Library(library);
  } catch (const Error& error) {
    std::fprintf(stderr,
                 "tensorflow: matrix products run on the CPU: %s. Install cuBLAS 13, as the extra "
                 "tfci-tensorflow[and-cuda] does.\n",
                 error.what());
    return nullptr;
  }
}

const Library* Loaded() {
  static const Library* library = LoadOrWarn();
  return library;
}

}  // namespace

void LookForCublasIn(std::string folder) {
  std::lock_guard lock(mutex);
  Folders().push_back(std::move(folder));
}

bool HasCublas() { return Loaded() != nullptr; }

void Multiply(DType dtype, int batch, int m, int n, int k, Factor a, Factor b, void* out) {
  const Library& library = *Loaded();
  Stream();  // Selects the GPU for this thread.
  // Read as column-major, each matrix is its transpose. So this asks for out' = b' a'.
  const auto run = [&]<typename T>(cublas::Gemm<T>* gemm, T one, T zero) {
    std::lock_guard lock(mutex);
    library.Check(gemm(library.handle, b.transposed, a.transposed, n, m, k, &one,
                       static_cast<const T*>(b.data), b.transposed ? k : n, b.stride,
                       static_cast<const T*>(a.data), a.transposed ? m : k, a.stride, &zero,
                       static_cast<T*>(out), n, int64_t{m} * n, batch));
  };
  dtype == DType::kFloat32 ? run(library.sgemm, 1.0f, 0.0f) : run(library.dgemm, 1.0, 0.0);
}

}  // namespace tf::gpu
