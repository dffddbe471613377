#include "tensorflow/core/image/guard.h"

#include <cstring>
#include <exception>

#include "tensorflow/core/platform/error.h"

namespace tf::image {

bool Guard::Try(FunctionRef<void()> calls) {
  if (setjmp(landing_) != 0) return false;
  calls();
  return true;
}

void Guard::Run(FunctionRef<void()> calls) {
  if (!Try(calls)) FailWithReason();
}

void Guard::Escape(const char* reason) {
  std::strncpy(reason_, reason, sizeof(reason_) - 1);
  std::longjmp(landing_, 1);
}

void Guard::FailWithReason() const {
  Fail(Code::kInvalidArgument, task_, ": ", std::string_view(reason_));
}

void Guard::Append(std::string& out, const void* bytes, size_t count) {
  try {
    out.append(static_cast<const char*>(bytes), count);
    return;
  } catch (const std::exception&) {
    // A jump must not leave a handler.
  }
  Escape("there is not enough memory");
}

void Guard::CheckSize(int64_t rows, int64_t columns, int64_t channels) const {
  constexpr int64_t kMostSamples = 1 << 29;
  Require(rows * columns < kMostSamples && rows * columns * channels < kMostSamples, task_,
          ": it claims ", rows, " x ", columns, " x ", channels,
          " samples, but must have fewer than 2^29");
}

}  // namespace tf::image
