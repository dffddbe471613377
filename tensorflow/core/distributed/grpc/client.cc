// Calls to a server.

#include <algorithm>
#include <memory>
#include <span>
#include <thread>

#include "tensorflow/core/distributed/grpc/common.h"

namespace tf::cluster::grpc {
namespace {

grpc_completion_queue* SharedQueue() {
  static grpc_completion_queue* queue = [] {
    grpc_completion_queue* made = grpc_completion_queue_create_for_next(nullptr);
    std::thread(Drain, made).detach();
    return made;
  }();
  return queue;
}

gpr_timespec Deadline(double seconds) {
  if (seconds == 0) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
  const gpr_timespec span = gpr_time_from_millis(1000 * seconds, GPR_TIMESPAN);
  return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC), span);
}

// What gRPC fills in while a call is under way.
struct Exchange {
  ~Exchange() {
    grpc_byte_buffer_destroy(request);
    grpc_metadata_array_destroy(&headers);
    grpc_metadata_array_destroy(&trailers);
    grpc_slice_unref(message);
    grpc_call_unref(call);
  }

  void Report(Done done, void* context) {
    const auto is_mark = [](const grpc_metadata& x) {
      return grpc_slice_str_cmp(x.key, kRaised) == 0;
    };
    const bool was_raised =
        std::ranges::any_of(std::span(trailers.metadata, trailers.count), is_mark);
    const grpc_slice bytes = TakeBytes(reply);
    done(context, {status, was_raised, TextOf(status == GRPC_STATUS_OK ? bytes : message)});
    grpc_slice_unref(bytes);
  }

  grpc_call* call = nullptr;
  grpc_byte_buffer *request = nullptr, *reply = nullptr;
  grpc_metadata_array headers = {}, trailers = {};
  grpc_status_code status = GRPC_STATUS_UNKNOWN;
  grpc_slice message = grpc_empty_slice();
};

}  // namespace

Channel* Dial(const char* target, const Tls& tls) noexcept {
  const Options options({
      {"grpc.enable_http_proxy", 0},
      {"grpc.enable_retries", 0},  // Only the caller knows what is safe to do twice.
      {"grpc.use_local_subchannel_pool", 1},
      // Despite its name, this is how long an attempt to connect may take.
      {"grpc.min_reconnect_backoff_ms", kSilenceMs},
  });
  grpc_ssl_pem_key_cert_pair own = {tls.private_key, tls.certificate};
  grpc_channel_credentials* credentials =
      tls.authority != nullptr
          ? grpc_ssl_credentials_create_ex(tls.authority, &own, nullptr, nullptr)
          : grpc_insecure_credentials_create();
  grpc_channel* channel = grpc_channel_create(target, credentials, options.get());
  grpc_channel_credentials_release(credentials);
  return reinterpret_cast<Channel*>(channel);
}

void HangUp(Channel* channel) noexcept {
  grpc_channel_destroy(reinterpret_cast<grpc_channel*>(channel));
}

Call* Start(Channel* channel, const char* path, Text request, double timeout_seconds, Done done,
            void* context) noexcept {
  const grpc_slice method = grpc_slice_from_copied_string(path);
  grpc_call* call = grpc_channel_create_call(reinterpret_cast<grpc_channel*>(channel), nullptr,
                                             GRPC_PROPAGATE_DEFAULTS, SharedQueue(), method,
                                             nullptr, Deadline(timeout_seconds), nullptr);
  grpc_slice_unref(method);
  grpc_call_ref(call);  // One reference is the caller's, and one the exchange's.
  const auto x = std::make_shared<Exchange>();
  x->call = call;
  x->request = NewBuffer(request);
  StartBatch(
      call,
      {{.op = GRPC_OP_SEND_INITIAL_METADATA},
       {.op = GRPC_OP_SEND_MESSAGE, .data = {.send_message = {x->request}}},
       {.op = GRPC_OP_SEND_CLOSE_FROM_CLIENT},
       {.op = GRPC_OP_RECV_INITIAL_METADATA, .data = {.recv_initial_metadata = {&x->headers}}},
       {.op = GRPC_OP_RECV_MESSAGE, .data = {.recv_message = {&x->reply}}},
       {.op = GRPC_OP_RECV_STATUS_ON_CLIENT,
        .data = {.recv_status_on_client = {&x->trailers, &x->status, &x->message}}}},
      [x, done, context](bool) { x->Report(done, context); });
  return reinterpret_cast<Call*>(call);
}

void Cancel(Call* call) noexcept { grpc_call_cancel(reinterpret_cast<grpc_call*>(call), nullptr); }

void Release(Call* call) noexcept { grpc_call_unref(reinterpret_cast<grpc_call*>(call)); }

}  // namespace tf::cluster::grpc
