#include "tensorflow/core/distributed/grpc_library.h"

#include <atomic>
#include <mutex>
#include <optional>
#include <utility>

#include "tensorflow/core/distributed/grpc/interface.h"
#include "tensorflow/core/distributed/tls.h"
#include "tensorflow/core/framework/selection.h"
#include "tensorflow/core/platform/os_files.h"

namespace tf::cluster {
namespace {

constexpr std::string_view kService = "/tfci.rpc.cluster.Worker/";

const grpc::Functions& Load() {
  if (IsMobile()) Fail(Code::kUnimplemented, "clusters are not supported on mobile");
  try {
    const os::AnyFunction get = os::LoadCompanion(grpc::kLibrary, "TFI_GrpcFunctions");
    const auto* functions = get ? reinterpret_cast<decltype(&TFI_GrpcFunctions)>(get)() : nullptr;
    Require(functions != nullptr && functions->version == grpc::kVersion,
            "it is of another release");
    return *functions;
  } catch (const Error& error) {
    Fail(Code::kFailedPrecondition, "clusters need ", grpc::kLibrary, ", but ", error.what(),
         ". It comes with the C library for x86-64 Linux, and needs conda-forge's libgrpc ",
         grpc::kRelease, " on the loader's path");
  }
}

const grpc::Functions& Library() {
  static const grpc::Functions& functions = Load();
  return functions;
}

grpc::Text Borrowed(std::string_view text) { return {text.data(), text.size()}; }
std::string_view Viewed(grpc::Text text) { return {text.data, text.size}; }

grpc::Tls Borrowed(const std::optional<Tls>& tls) {
  if (!tls) return {};
  return {tls->certificate.c_str(), tls->private_key.c_str(), tls->authority.c_str()};
}

struct Connection {
  ~Connection() { Library().hang_up(channel); }

  grpc::Channel* channel;
  // Set by a call that got no answer. The channel may then have failed to connect, after which it
  // refuses calls for seconds, even if the server is back.
  std::atomic<bool> is_doubtful = false;
};

struct PendingCall {
  std::shared_ptr<Connection> connection;
  std::string where;
  Channel::Done done;

  Outcome OutcomeOf(const grpc::Result& result) const {
    const std::string_view text = Viewed(result.text);
    if (result.code == 0) return {text};
    const Code code = static_cast<Code>(result.code);
    if (result.was_raised) return {{}, Error(code, std::string(text))};
    connection->is_doubtful = true;
    // A server that is stopping cancels its calls.
    if (code != Code::kUnavailable && code != Code::kCancelled)
      return {{}, Error(code, Join({"the call to ", where, " failed: ", text}))};
    const std::string message = Join({where, " does not answer. Check that it runs, and that both ",
                                      "ends use TLS or neither does. gRPC says: ", text});
    return {{}, Error(Code::kUnavailable, message), true};
  }
};

void EndCall(void* context, const grpc::Result& result) noexcept {
  const LongWork long_work;
  const std::unique_ptr<PendingCall> call(static_cast<PendingCall*>(context));
  call->done(call->OutcomeOf(result));
}

class GrpcChannel final : public Channel {
 public:
  GrpcChannel(const Address& address, const std::string& peer, std::optional<Tls> tls)
      : target_("dns:///" + address.ToString()),
        where_(Join({peer, " at ", address.ToString()})),
        tls_(std::move(tls)) {}

  Cancel Start(const char* method, std::string request, double timeout, Done done) override {
    const std::shared_ptr<Connection> connection = Connect();
    const std::string path = Join({kService, method});
    const std::shared_ptr<grpc::Call> call(
        Library().start(connection->channel, path.c_str(), Borrowed(request), timeout, EndCall,
                        new PendingCall{connection, where_, std::move(done)}),
        Library().release);
    return [call] { Library().cancel(call.get()); };
  }

 private:
  std::shared_ptr<Connection> Connect() {
    const std::lock_guard lock(mutex_);
    if (current_ == nullptr || current_->is_doubtful)
      current_.reset(new Connection{Library().dial(target_.c_str(), Borrowed(tls_))});
    return current_;
  }

  const std::string target_, where_;
  const std::optional<Tls> tls_;
  std::mutex mutex_;
  std::shared_ptr<Connection> current_;
};

void ServeCall(void* worker, const grpc::Request& request) noexcept {
  try {
    std::string_view method = Viewed(request.path);
    if (method.starts_with(kService)) method.remove_prefix(kService.size());
    const std::string reply =
        static_cast<Worker*>(worker)->Serve(method, Viewed(request.bytes), *request.has_gone);
    Library().answer(request, 0, Borrowed(reply));
  } catch (...) {
    const Error error = CurrentError();
    Library().answer(request, static_cast<int>(error.code()), Borrowed(error.what()));
  }
}

}  // namespace

Dial GrpcDial() {
  Library();
  return [tls = TlsFromEnvironment()](const std::string& address, const std::string& peer) {
    return std::make_shared<GrpcChannel>(Address::Parse(address), peer, tls);
  };
}

GrpcServer::GrpcServer(const Address& address, Worker& worker) {
  const std::optional<Tls> tls = TlsFromEnvironment();
  const std::string endpoint = address.ToString();
  server_ = Library().listen(endpoint.c_str(), Borrowed(tls), ServeCall, &worker, &port_);
  if (server_ != nullptr) return;
  Fail(Code::kUnknown, "Cannot listen on ", endpoint, ". Check that the port is free, and that ",
       "the host is this machine", tls ? ", and that the TLS key is the certificate's." : ".");
}

GrpcServer::~GrpcServer() { Stop(); }

void GrpcServer::Start() {
  monitor_.Change([&] {
    if (state_ > State::kServing)
      Fail(Code::kFailedPrecondition, "the server has stopped. Make a new one");
    if (std::exchange(state_, State::kServing) == State::kNew) Library().serve(server_);
  });
}

void GrpcServer::Stop() {
  bool is_first = false;
  monitor_.Change([&] {
    is_first = state_ <= State::kServing;
    if (is_first) state_ = State::kStopping;
  });
  if (!is_first) return Join();
  Library().stop(server_);
  monitor_.Change([&] { state_ = State::kStopped; });
}

void GrpcServer::Join() {
  monitor_.Wait([&] { return state_ == State::kNew || state_ == State::kStopped; }, [] {});
}

}  // namespace tf::cluster
