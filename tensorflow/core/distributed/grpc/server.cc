// A server. One thread takes the events of all calls, and each handler gets a thread of its own.

#include <algorithm>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>

#include "tensorflow/core/distributed/grpc/common.h"

namespace tf::cluster::grpc {

struct Server {
  // The server cannot be freed while gRPC or a handler works for it.
  void CountTasks(int change) {
    const std::lock_guard lock(mutex);
    tasks += change;
    changed.notify_all();
  }

  grpc_server* server;
  grpc_completion_queue* queue;
  Handler handler;
  void* context;
  std::thread events;
  std::mutex mutex;
  std::condition_variable changed;
  int tasks = 0;
};

struct Incoming : std::enable_shared_from_this<Incoming> {
  explicit Incoming(Server& of) : server(of) {
    grpc_call_details_init(&details);
    server.CountTasks(1);
  }
  ~Incoming() {
    grpc_byte_buffer_destroy(reply);
    grpc_slice_unref(message);
    grpc_call_details_destroy(&details);
    grpc_metadata_array_destroy(&headers);
    if (call != nullptr) grpc_call_unref(call);
    server.CountTasks(-1);
  }

  Server& server;
  grpc_call* call = nullptr;
  grpc_call_details details;
  grpc_metadata_array headers = {};
  grpc_byte_buffer *request = nullptr, *reply = nullptr;
  grpc_slice message = grpc_empty_slice();
  grpc_metadata mark = {grpc_slice_from_static_string(kRaised), grpc_slice_from_static_string("1")};
  int was_cancelled = 0;
  std::atomic<bool> has_gone = false;
};

namespace {

constexpr int kMostCalls = 1024;        // At one time.
constexpr size_t kLongestError = 2000;  // It travels in a header, whose size gRPC limits.

void RunHandler(const std::shared_ptr<Incoming>& x) {
  const grpc_slice bytes = TakeBytes(x->request);
  x->server.handler(x->server.context,
                    {x.get(), TextOf(x->details.method), TextOf(bytes), &x->has_gone});
  grpc_slice_unref(bytes);
}

bool StartHandler(const std::shared_ptr<Incoming>& x) {
  if (const std::lock_guard lock(x->server.mutex); x->server.tasks > kMostCalls) return false;
  try {
    std::thread(RunHandler, x).detach();
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

void Receive(const std::shared_ptr<Incoming>& x) {
  const grpc_op close = {.op = GRPC_OP_RECV_CLOSE_ON_SERVER,
                         .data = {.recv_close_on_server = {&x->was_cancelled}}};
  StartBatch(x->call, {close}, [x](bool) { x->has_gone = true; });
  const grpc_op message = {.op = GRPC_OP_RECV_MESSAGE, .data = {.recv_message = {&x->request}}};
  StartBatch(x->call, {message}, [x](bool) {
    const bool is_whole = x->request != nullptr;
    if (is_whole && StartHandler(x)) return;
    grpc_byte_buffer_destroy(x->request);
    grpc_call_cancel_with_status(
        x->call, is_whole ? GRPC_STATUS_RESOURCE_EXHAUSTED : GRPC_STATUS_INVALID_ARGUMENT,
        is_whole ? "the server has too many calls" : "the call has no request", nullptr);
  });
}

void AwaitCall(Server& server) {
  const auto x = std::make_shared<Incoming>(server);
  const auto then = [x](bool has_come) {
    if (!has_come) return;  // The server is stopping.
    AwaitCall(x->server);
    Receive(x);
  };
  grpc_server_request_call(server.server, &x->call, &x->details, &x->headers, server.queue,
                           server.queue, Tag(then));
}

grpc_server_credentials* NewCredentials(const Tls& tls) {
  if (tls.authority == nullptr) return grpc_insecure_server_credentials_create();
  grpc_ssl_pem_key_cert_pair own = {tls.private_key, tls.certificate};
  return grpc_ssl_server_credentials_create_ex(
      tls.authority, &own, 1, GRPC_SSL_REQUEST_AND_REQUIRE_CLIENT_CERTIFICATE_AND_VERIFY, nullptr);
}

}  // namespace

Server* Listen(const char* address, const Tls& tls, Handler handler, void* context,
               int* port) noexcept {
  const Options options({
      {"grpc.so_reuseport", 0},  // Or a second server on the port would get half of the calls.
      {"grpc.http2.min_ping_interval_without_data_ms", 0},
      {"grpc.http2.max_ping_strikes", 0},
  });
  auto* server = new Server{grpc_server_create(options.get(), nullptr),
                            grpc_completion_queue_create_for_next(nullptr), handler, context};
  grpc_server_register_completion_queue(server->server, server->queue, nullptr);
  server->events = std::thread(Drain, server->queue);
  grpc_server_credentials* credentials = NewCredentials(tls);
  *port = grpc_server_add_http2_port(server->server, address, credentials);
  grpc_server_credentials_release(credentials);
  if (*port != 0) return server;
  Stop(server);
  return nullptr;
}

void Serve(Server* server) noexcept {
  grpc_server_start(server->server);
  AwaitCall(*server);
}

void Answer(const Request& request, int code, Text text) noexcept {
  const std::shared_ptr<Incoming> x = request.call->shared_from_this();
  const grpc_op headers = {.op = GRPC_OP_SEND_INITIAL_METADATA};
  const auto status = [&](size_t marks) -> grpc_op {
    return {.op = GRPC_OP_SEND_STATUS_FROM_SERVER,
            .data = {
                .send_status_from_server = {marks, &x->mark, grpc_status_code(code), &x->message}}};
  };
  const auto keep = [x](bool) {};
  if (code != 0) {
    x->message = grpc_slice_from_copied_buffer(text.data, std::min(text.size, kLongestError));
    return StartBatch(x->call, {headers, status(1)}, keep);
  }
  x->reply = NewBuffer(text);
  const grpc_op reply = {.op = GRPC_OP_SEND_MESSAGE, .data = {.send_message = {x->reply}}};
  StartBatch(x->call, {headers, reply, status(0)}, keep);
}

void Stop(Server* server) noexcept {
  server->CountTasks(1);
  grpc_server_shutdown_and_notify(server->server, server->queue,
                                  Tag([server](bool) { server->CountTasks(-1); }));
  grpc_server_cancel_all_calls(server->server);
  {
    std::unique_lock lock(server->mutex);
    server->changed.wait(lock, [&] { return server->tasks == 0; });
  }
  grpc_server_destroy(server->server);
  grpc_completion_queue_shutdown(server->queue);
  server->events.join();
  grpc_completion_queue_destroy(server->queue);
  delete server;
}

}  // namespace tf::cluster::grpc
