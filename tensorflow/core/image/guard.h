// What the JPEG and PNG code share.

#ifndef TENSORFLOW_CORE_IMAGE_GUARD_H_
#define TENSORFLOW_CORE_IMAGE_GUARD_H_

#include <csetjmp>
#include <cstddef>
#include <cstdint>
#include <string>

#include "tensorflow/core/platform/function_ref.h"

namespace tf::image {

// A C library's error handler must not return, and no exception may pass through the library. So
// the handler calls Escape, which jumps back to the Try or Run that made the call.
class Guard {
 public:
  // `task` starts each message, as in "cannot decode the PNG".
  explicit Guard(const char* task) : task_(task) {}

  // Returns whether `calls` ran to its end. No destructor runs on the way out, so `calls` may have
  // only plain local variables.
  [[nodiscard]] bool Try(FunctionRef<void()> calls);
  // The same, but it fails with the reason.
  void Run(FunctionRef<void()> calls);

  [[noreturn]] void Escape(const char* reason);
  [[noreturn]] void FailWithReason() const;

  // For a callback of the library. It escapes if there is no memory.
  void Append(std::string& out, const void* bytes, size_t count);

  // Fails if an image is too large to decode, before any memory is spent on it.
  void CheckSize(int64_t rows, int64_t columns, int64_t channels) const;

 private:
  const char* task_;
  std::jmp_buf landing_;
  char reason_[256] = "";
};

}  // namespace tf::image

#endif  // TENSORFLOW_CORE_IMAGE_GUARD_H_
