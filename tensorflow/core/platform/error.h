// The one exception type of the core. The C API turns it into a TF_Status.
//
//   Require(x.rank() == 2, "the input must be a matrix, but has shape ", x);
//   Fail(Code::kNotFound, "there is no op named ", name);

#ifndef TENSORFLOW_CORE_PLATFORM_ERROR_H_
#define TENSORFLOW_CORE_PLATFORM_ERROR_H_

#include <concepts>
#include <cstdint>
#include <exception>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace tf {

// The numbers are those of TF_Code.
enum class Code {
  kCancelled = 1,
  kUnknown = 2,
  kInvalidArgument = 3,
  kDeadlineExceeded = 4,
  kNotFound = 5,
  kAlreadyExists = 6,
  kPermissionDenied = 7,
  kResourceExhausted = 8,
  kFailedPrecondition = 9,
  kAborted = 10,
  kOutOfRange = 11,
  kUnimplemented = 12,
  kInternal = 13,
  kUnavailable = 14,
  kDataLoss = 15,
  kUnauthenticated = 16,
};

// Refines a code for languages that have exception classes of their own for these.
enum class Cause { kOther, kType, kScope, kNoGradient };

class Error : public std::exception {
 public:
  // `origin` is the host language's own exception, if the error began there.
  Error(Code code, std::string message, Cause cause = Cause::kOther,
        std::shared_ptr<const void> origin = nullptr);
  Error(const Error&);
  Error& operator=(const Error&);
  ~Error() override;

  Code code() const { return code_; }
  Cause cause() const { return cause_; }
  const std::shared_ptr<const void>& origin() const { return origin_; }
  const char* what() const noexcept override;

  // Puts "`context`: " before the message.
  void AddContext(std::string_view context);

 private:
  Code code_;
  Cause cause_;
  std::string message_;
  std::shared_ptr<const void> origin_;
};

// Describes the exception being handled, whatever its type. Call it only in a catch block.
Error CurrentError();

// Overload this in a type's namespace to use the type in messages.
void AppendTo(std::string& out, std::string_view text);
void AppendTo(std::string& out, int64_t number);

// A reference to part of a message. It is formatted only if the message is needed.
class Piece {
 public:
  Piece(const char* text) : value_(text), append_(AppendText) {}
  template <typename T>
  Piece(const T& value)
      : value_(&value),
        append_([](std::string& out, const void* p) { AppendTo(out, *static_cast<const T*>(p)); }) {
  }

  void AppendValueTo(std::string& out) const { append_(out, value_); }

 private:
  static void AppendText(std::string& out, const void* text);

  const void* value_;
  void (*append_)(std::string&, const void*);
};

std::string Join(std::initializer_list<Piece> pieces);

[[noreturn, gnu::cold]] void Throw(Code code, Cause cause, std::initializer_list<Piece> message);

template <typename... Args>
[[noreturn]] void Fail(Code code, const Args&... message) {
  Throw(code, Cause::kOther, {message...});
}

// Fails with kInvalidArgument unless `condition` holds.
template <typename... Args>
void Require(bool condition, const Args&... message) {
  if (!condition) [[unlikely]]
    Throw(Code::kInvalidArgument, Cause::kOther, {message...});
}

}  // namespace tf

#endif  // TENSORFLOW_CORE_PLATFORM_ERROR_H_
