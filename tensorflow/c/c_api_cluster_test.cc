// Clusters from C, with servers in this process on the loopback interface.

#include <arpa/inet.h>
#include <dlfcn.h>
#include <sys/socket.h>
#include <unistd.h>

#include <cstdlib>
#include <thread>

#include "tensorflow/c/test_support.h"

namespace tf::testing {
namespace {

using Server = std::shared_ptr<TF_Server>;
using Addresses = std::vector<std::string>;

constexpr char kOne[] = "/job:worker/replica:0/task:1/device:CPU:0";
constexpr char kTwo[] = "/job:worker/replica:0/task:2/device:CPU:0";

// The port is left in TIME_WAIT, so that for a minute the system hands it to nobody who asks for
// any port, while a server may still take it by number.
std::string FreeAddress() {
  sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof address;
  const int listener = socket(AF_INET, SOCK_STREAM, 0), client = socket(AF_INET, SOCK_STREAM, 0);
  const int on = 1;
  setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  EXPECT_TRUE(bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, generic, &size) == 0 && connect(client, generic, size) == 0);
  for (const int each : {accept(listener, nullptr, nullptr), client, listener}) close(each);
  return "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
}

// Fields of a protocol buffer, which must be shorter than 128 bytes.
std::string Field(int number, const std::string& bytes) {
  return std::string{char(number << 3 | 2), char(bytes.size())} + bytes;
}
std::string Field(int number, int value) { return {char(number << 3), char(value)}; }

// Of one job, "worker".
std::string ServerDef(const Addresses& addresses, int task, const std::string& protocol = "grpc") {
  std::string job = Field(1, "worker");
  for (int i = 0; i < std::ssize(addresses); ++i)
    job += Field(2, Field(1, i) + Field(2, addresses[i]));
  return Field(1, Field(1, job)) + Field(2, "worker") + Field(3, task) + Field(5, protocol);
}

// The context is task 0, and tasks 1 and 2 are servers.
class Cluster : public EagerTest {
 protected:
  // A program has these two on the loader's path.
  static void SetUpTestSuite() {
    for (const char* variable : {"GRPC_LIBRARY", "TRANSPORT_LIBRARY"})
      ASSERT_NE(dlopen(std::getenv(variable), RTLD_NOW), nullptr) << dlerror();
  }

  void SetUp() override {
    for (const int task : {1, 2}) Start(task);
    const std::string definition = ServerDef(addresses, 0);
    TFE_ContextSetServerDef(context, 0, definition.data(), definition.size(), status);
    ASSERT_TRUE(Ended(TF_OK));
  }

  Server NewServer(const std::string& definition) {
    return {TF_NewServer(definition.data(), definition.size(), status), TF_DeleteServer};
  }

  void Start(int task) {
    servers[task] = NewServer(ServerDef(addresses, task));
    ASSERT_TRUE(Ended(TF_OK));
    TF_ServerStart(servers[task].get(), status);
  }

  Handle Variable(const Floats& values, const char* device) {
    const Handle variable = Run("VarHandleOp", {}, device);
    Run("AssignVariableOp", {variable, Matrix(values)});
    EXPECT_TRUE(Ended(TF_OK));
    return variable;
  }

  // Returns x * x on task 1, negated on task 2. So a tensor goes straight from one to the other.
  TF_Output BuildAcrossTasks(TF_Graph* graph, TF_Output& x) {
    const auto add = [&](const char* op, const char* device, std::vector<TF_Output> inputs) {
      TF_OperationDescription* node = TF_NewOperation(graph, op, op);
      TF_SetDevice(node, device);
      if (inputs.empty()) TF_SetAttrType(node, "dtype", TF_FLOAT);
      for (const TF_Output input : inputs) TF_AddInput(node, input);
      return TF_Output{TF_FinishOperation(node, status), 0};
    };
    x = add("Placeholder", "", {});
    return add("Neg", kTwo, {add("MatMul", kOne, {x, x})});
  }

  void AddFunctionAcrossTasks() {
    TF_Graph* graph = TF_NewGraph();
    TF_Output x;
    const TF_Output y = BuildAcrossTasks(graph, x);
    TF_Function* function = TF_GraphToFunction(graph, "across", false, -1, nullptr, 1, &x, 1, &y,
                                               nullptr, nullptr, nullptr, status);
    TFE_ContextAddFunction(context, function, status);
    ASSERT_TRUE(Ended(TF_OK));
    TF_DeleteFunction(function);
    TF_DeleteGraph(graph);
  }

  Addresses addresses = {FreeAddress(), FreeAddress(), FreeAddress()};
  Server servers[3];
};

TEST_F(Cluster, OpsAndVariablesAreOnTwoTasks) {
  const Handle x = Matrix({1, 2, 3, 4});
  EXPECT_EQ(Read(Run("Neg", {Run("MatMul", {x, x}, kOne)}, kTwo)), (Floats{-7, -10, -15, -22}));
  const Handle variable = Variable({1, 2}, kTwo);
  EXPECT_EQ(DeviceOf(variable), kTwo);
  Run("AssignAddVariableOp", {variable, Matrix({10, 10})});
  EXPECT_EQ(Read(Run("ReadVariableOp", {variable})), (Floats{11, 12}));

  TF_DeviceList* devices = TFE_ContextListDevices(context, status);
  EXPECT_STREQ(TF_DeviceListName(devices, TF_DeviceListCount(devices) - 1, status), kTwo);
  TF_DeleteDeviceList(devices);
  EXPECT_EQ(Read(Own(TFE_TensorHandleCopyToDevice(x.get(), context, kOne, status))), Read(x));
  Run("Neg", {x}, "/job:worker/task:3");
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "unknown device"));
  Run("MatrixInverse", {Matrix({0, 0, 0, 0})}, kOne);
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "on /job:worker/replica:0/task:1"));
}

TEST_F(Cluster, ATaskIsReplacedByOneAtAnotherAddress) {
  AddFunctionAcrossTasks();
  const Handle x = Matrix({1, 2, 3, 4});
  const Handle kept = Variable({1, 2}, kOne), lost = Variable({3, 4}, kTwo);
  EXPECT_EQ(Read(Run("across", {x})), (Floats{-7, -10, -15, -22}));

  servers[2] = nullptr;
  EXPECT_TRUE(TFE_ContextCheckAlive(context, "/job:worker/replica:0/task:1", status));
  EXPECT_FALSE(TFE_ContextCheckAlive(context, "/job:worker/replica:0/task:2", status));
  Run("across", {x});
  EXPECT_TRUE(Ended(TF_UNAVAILABLE, addresses[2] + " does not answer"));

  addresses[2] = FreeAddress();
  Start(2);
  const std::string definition = ServerDef(addresses, 0);
  TFE_ContextUpdateServerDef(context, 0, definition.data(), definition.size(), status);
  EXPECT_TRUE(TFE_ContextCheckAlive(context, "/job:worker/replica:0/task:2", status));
  // Task 1 was started with the old address, and must send to the new one.
  EXPECT_EQ(Read(Run("across", {x})), (Floats{-7, -10, -15, -22}));
  EXPECT_EQ(Read(Run("across", {x}, kOne)), (Floats{-7, -10, -15, -22}));
  EXPECT_EQ(Read(Run("ReadVariableOp", {kept})), (Floats{1, 2}));
  Run("ReadVariableOp", {lost});
  EXPECT_TRUE(Ended(TF_ABORTED, "is gone"));
}

TEST_F(Cluster, ATaskThatRestartsServesAgain) {
  const Handle x = Matrix({1, 2});
  EXPECT_EQ(Read(Run("Neg", {x}, kOne)), (Floats{-1, -2}));
  std::thread joiner([server = servers[1].get()] { TF_ServerJoin(server, nullptr); });
  TF_ServerStop(servers[1].get(), status);
  joiner.join();
  TF_ServerStart(servers[1].get(), status);
  EXPECT_TRUE(Ended(TF_FAILED_PRECONDITION, "has stopped"));
  Run("Neg", {x}, kOne);
  EXPECT_TRUE(Ended(TF_UNAVAILABLE, "task:1"));
  Start(1);
  EXPECT_EQ(Read(Run("Neg", {x}, kOne)), (Floats{-1, -2}));
}

TEST_F(Cluster, ASessionRunsOnAServersTarget) {
  TF_Graph* graph = TF_NewGraph();
  TF_Output x;
  const TF_Output y = BuildAcrossTasks(graph, x);
  TF_SessionOptions* options = TF_NewSessionOptions();
  EXPECT_EQ(TF_ServerTarget(servers[1].get()), "grpc://" + addresses[1]);
  TF_SetTarget(options, TF_ServerTarget(servers[1].get()));
  TF_Session* session = TF_NewSession(graph, options, status);
  ASSERT_TRUE(Ended(TF_OK));
  TF_Tensor *fed = TFE_TensorHandleResolve(Matrix({1, 2, 3, 4}).get(), status), *fetched = nullptr;
  TF_SessionRun(session, nullptr, &x, &fed, 1, &y, &fetched, 1, nullptr, 0, nullptr, status);
  ASSERT_TRUE(Ended(TF_OK));
  EXPECT_EQ(Read(Own(TFE_NewTensorHandle(fetched, status))), (Floats{-7, -10, -15, -22}));

  TF_SetTarget(options, addresses[1].c_str());
  EXPECT_EQ(TF_NewSession(graph, options, status), nullptr);
  EXPECT_TRUE(Ended(TF_NOT_FOUND, "grpc://HOST:PORT"));
  for (TF_Tensor* tensor : {fed, fetched}) TF_DeleteTensor(tensor);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
}

TEST_F(Cluster, BadDefinitionsAreRefused) {
  NewServer(ServerDef(addresses, 1));
  EXPECT_TRUE(Ended(TF_UNKNOWN, "Cannot listen on " + addresses[1]));
  NewServer(ServerDef(addresses, 3));
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "has no task"));
  NewServer(ServerDef({"unix:1"}, 0));
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "HOST:PORT"));
  NewServer(ServerDef(addresses, 0, "mpi"));
  EXPECT_TRUE(Ended(TF_UNIMPLEMENTED, "'mpi'"));
  NewServer("\xff");
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "not a ServerDef"));

  setenv("TF_TLS_AUTHORITY", "authority.pem", 1);
  NewServer(ServerDef(addresses, 0));
  unsetenv("TF_TLS_AUTHORITY");
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "Set TF_TLS_CERTIFICATE too"));

  const Server never_started = NewServer(ServerDef({"127.0.0.1:0"}, 0));
  EXPECT_STRNE(TF_ServerTarget(never_started.get()), "grpc://127.0.0.1:0");
}

}  // namespace
}  // namespace tf::testing
