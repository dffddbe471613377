#include "tensorflow/c/tf_status.h"

#include <new>
#include <system_error>

#include "tensorflow/c/objects.h"
#include "tensorflow/core/platform/file_system.h"

namespace tf {

void Guard(TF_Status* status, FunctionRef<void()> body) noexcept {
  try {
    body();
    if (status != nullptr) TF_SetStatus(status, TF_OK, "");
  } catch (...) {
    if (status == nullptr) return;
    try {
      const Error error = CurrentError();
      TF_SetStatus(status, static_cast<TF_Code>(error.code()), error.what());
      status->cause = error.cause();
      status->origin = error.origin();
    } catch (const std::bad_alloc&) {
      TF_SetStatus(status, TF_RESOURCE_EXHAUSTED, "");
    }
  }
}

}  // namespace tf

TF_Status* TF_NewStatus() { return new (std::nothrow) TF_Status; }

void TF_DeleteStatus(TF_Status* status) { delete status; }

void TF_SetStatus(TF_Status* status, TF_Code code, const char* message) {
  status->code = code;
  status->cause = tf::Cause::kOther;
  status->origin = nullptr;
  status->payloads.clear();
  if (code == TF_OK || message == nullptr) return status->message.clear();
  try {
    status->message = message;
  } catch (const std::bad_alloc&) {
    status->message.clear();
  }
}

TF_Code TF_GetCode(const TF_Status* status) { return status->code; }

const char* TF_Message(const TF_Status* status) { return status->message.c_str(); }

void TF_SetStatusFromIOError(TF_Status* status, int error_code, const char* context) {
  tf::Guard(status, [&] {
    if (error_code == 0) return;
    tf::Fail(tf::CodeOfErrno(error_code), context, "; ",
             std::generic_category().message(error_code));
  });
}

void TF_SetPayload(TF_Status* status, const char* key, const char* value) {
  if (status->code != TF_OK) tf::Guard(nullptr, [&] { status->payloads[key] = value; });
}

void TF_ForEachPayload(const TF_Status* status, TF_PayloadVisitor visitor, void* capture) {
  for (const auto& [key, value] : status->payloads) visitor(key.c_str(), value.c_str(), capture);
}
