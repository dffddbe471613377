#include "tensorflow/core/distributed/grpc/common.h"

#include <grpc/byte_buffer_reader.h>
#include <grpcpp/version_info.h>

#include <climits>
#include <cstdlib>
#include <memory>

namespace tf::cluster::grpc {

static_assert(std::string_view(GRPC_CPP_VERSION_STRING).starts_with(kRelease));

Options::Options(std::initializer_list<std::pair<const char*, int>> more) {
  constexpr int kPingMs = 2000;
  std::vector<std::pair<const char*, int>> all = {
      {"grpc.max_send_message_length", INT_MAX},  {"grpc.max_receive_message_length", INT_MAX},
      {"grpc.keepalive_time_ms", kPingMs},        {"grpc.keepalive_timeout_ms", kSilenceMs},
      {"grpc.http2.ping_timeout_ms", kSilenceMs}, {"grpc.http2.max_pings_without_data", 0}};
  all.insert(all.end(), more);
  for (const auto& [key, value] : all)
    list_.push_back({GRPC_ARG_INTEGER, const_cast<char*>(key), {.integer = value}});
  args_ = {list_.size(), list_.data()};
}

void Drain(grpc_completion_queue* queue) {
  for (;;) {
    const grpc_event event =
        grpc_completion_queue_next(queue, gpr_inf_future(GPR_CLOCK_MONOTONIC), nullptr);
    if (event.type == GRPC_QUEUE_SHUTDOWN) return;
    const std::unique_ptr<Then> then(static_cast<Then*>(event.tag));
    (*then)(event.success);
  }
}

void StartBatch(grpc_call* call, std::initializer_list<grpc_op> ops, Then then) {
  // It refuses only what is malformed. A call that has failed says so through the tag.
  if (grpc_call_start_batch(call, ops.begin(), ops.size(), Tag(std::move(then)), nullptr) != 0)
    std::abort();
}

grpc_byte_buffer* NewBuffer(Text bytes) {
  grpc_slice slice = grpc_slice_from_copied_buffer(bytes.data, bytes.size);
  grpc_byte_buffer* buffer = grpc_raw_byte_buffer_create(&slice, 1);
  grpc_slice_unref(slice);
  return buffer;
}

grpc_slice TakeBytes(grpc_byte_buffer* buffer) {
  grpc_slice bytes = grpc_empty_slice();
  grpc_byte_buffer_reader reader;
  if (buffer != nullptr && grpc_byte_buffer_reader_init(&reader, buffer)) {
    bytes = grpc_byte_buffer_reader_readall(&reader);
    grpc_byte_buffer_reader_destroy(&reader);
  }
  grpc_byte_buffer_destroy(buffer);
  return bytes;
}

Text TextOf(const grpc_slice& slice) {
  return {reinterpret_cast<const char*>(GRPC_SLICE_START_PTR(slice)), GRPC_SLICE_LENGTH(slice)};
}

}  // namespace tf::cluster::grpc

[[gnu::visibility("default")]] const tf::cluster::grpc::Functions* TFI_GrpcFunctions() {
  using namespace tf::cluster::grpc;
  static constexpr Functions kFunctions = {kVersion, Dial,   HangUp, Start,  Cancel,
                                           Release,  Listen, Serve,  Answer, Stop};
  grpc_init();  // For good: calls may be under way when the process ends.
  return &kFunctions;
}
