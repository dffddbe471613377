#include "tensorflow/core/platform/error.h"

#include <new>
#include <utility>

namespace tf {

Error::Error(Code code, std::string message, Cause cause, std::shared_ptr<const void> origin)
    : code_(code), cause_(cause), message_(std::move(message)), origin_(std::move(origin)) {}
Error::Error(const Error&) = default;
Error& Error::operator=(const Error&) = default;
Error::~Error() = default;

const char* Error::what() const noexcept { return message_.c_str(); }

void Error::AddContext(std::string_view context) { message_ = Join({context, ": ", message_}); }

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {Code::kResourceExhausted, "out of memory"};
  } catch (const std::exception& error) {
    return {Code::kInternal, error.what()};
  } catch (...) {
    return {Code::kUnknown, "an exception of unknown type was thrown"};
  }
}

void AppendTo(std::string& out, std::string_view text) { out += text; }

void AppendTo(std::string& out, int64_t number) { out += std::to_string(number); }

void Piece::AppendText(std::string& out, const void* text) {
  out += static_cast<const char*>(text);
}

std::string Join(std::initializer_list<Piece> pieces) {
  std::string out;
  for (const Piece& piece : pieces) piece.AppendValueTo(out);
  return out;
}

void Throw(Code code, Cause cause, std::initializer_list<Piece> message) {
  throw Error(code, Join(message), cause);
}

}  // namespace tf
