// Custom devices from C: the compiled example, and devices that break the rules.

#include <dlfcn.h>

#include "tensorflow/c/test_support.h"

namespace tf::testing {
namespace {

constexpr char kCpu[] = "/job:localhost/replica:0/task:0/device:CPU:0";
constexpr char kFirst[] = "/job:localhost/replica:0/task:0/device:COLUMNS:0";
constexpr char kSecond[] = "/job:localhost/replica:0/task:0/device:COLUMNS:1";

class ExampleDevice : public EagerTest {
 protected:
  void SetUp() override {
    void* library = dlopen("examples/custom_device/column_device.so", RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    init = reinterpret_cast<decltype(init)>(dlsym(library, "TFE_InitCustomDevice"));
    kernels_run = reinterpret_cast<int (*)()>(dlsym(library, "ColumnDeviceKernelsRun"));
    for (const char* name : {kFirst, kSecond}) init(context, name, status);
    ASSERT_TRUE(Ended(TF_OK));
  }

  Handle CopyTo(const char* device, const Handle& x) {
    return Own(TFE_TensorHandleCopyToDevice(x.get(), context, device, status));
  }

  decltype(&TFE_InitCustomDevice) init;
  int (*kernels_run)();
};

TEST_F(ExampleDevice, HoldsTensorsAndRunsItsOwnKernels) {
  EXPECT_TRUE(TFE_IsCustomDevice(context, kFirst));
  EXPECT_FALSE(TFE_IsCustomDevice(context, kCpu));
  const Handle x = CopyTo(kFirst, Matrix({1, 2, 3, 4, 5, 6}));
  EXPECT_EQ(DeviceOf(x), kFirst);
  EXPECT_EQ(TFE_TensorHandleDim(x.get(), 1, status), 3);
  const int before = kernels_run();
  const Handle square = Run("Mul", {x, x});
  EXPECT_EQ(kernels_run(), before + 1);
  EXPECT_EQ(DeviceOf(square), kFirst);
  EXPECT_EQ(Read(square), (Floats{1, 4, 9, 16, 25, 36}));
  EXPECT_EQ(DeviceOf(CopyTo(kCpu, square)), kCpu);
  EXPECT_EQ(Read(CopyTo(kSecond, square)), Read(square));
}

TEST_F(ExampleDevice, GetsTheOpsThatAskForItOrHaveInputsOnIt) {
  const Handle host = Matrix({1, 2, 3, 4}), there = CopyTo(kFirst, host);
  EXPECT_EQ(DeviceOf(Run("MatMul", {host, host})), kCpu);
  EXPECT_EQ(DeviceOf(Run("MatMul", {host, host}, "/device:COLUMNS:1")), kSecond);
  EXPECT_EQ(DeviceOf(Run("MatMul", {host, there})), kFirst);
  const Handle product = Run("MatMul", {there, there}, kCpu);
  EXPECT_EQ(DeviceOf(product), kCpu);
  EXPECT_EQ(Read(product), (Floats{7, 10, 15, 22}));
  Run("MatMul", {there, CopyTo(kSecond, host)});
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "has inputs on"));
}

TEST_F(ExampleDevice, NeedsAWholeNameThatIsNew) {
  init(context, kFirst, status);
  EXPECT_TRUE(Ended(TF_ALREADY_EXISTS, "registered already"));
  init(context, kCpu, status);
  EXPECT_TRUE(Ended(TF_ALREADY_EXISTS, "physical"));
  init(context, "/device:COLUMNS:2", status);
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "not a whole name"));
}

// A device whose tensors are empty, and which each test gives an `execute` of its own.
class MadeUpDevice : public EagerTest {
 protected:
  static inline int devices_deleted, tensors_freed;
  static inline std::string attrs_seen;

  MadeUpDevice() {
    devices_deleted = tensors_freed = 0;
    device.copy_tensor_to_device = [](TFE_Context* ctx, TFE_TensorHandle*, TF_Status* s, void*) {
      return NewTensor(ctx, kFirst, s);
    };
    device.copy_tensor_from_device = [](TFE_Context*, TFE_TensorHandle*, const char*, TF_Status* s,
                                        void*) -> TFE_TensorHandle* {
      TF_SetStatus(s, TF_DATA_LOSS, "the cable is loose");
      return nullptr;
    };
    device.execute = [](const TFE_Op*, int*, TFE_TensorHandle**, TF_Status*, void*) {};
    device.delete_device = [](void*) { ++devices_deleted; };
  }

  // Of shape [2, 2].
  static TFE_TensorHandle* NewTensor(TFE_Context* ctx, const char* on, TF_Status* s) {
    TFE_CustomDeviceTensorHandleMethods methods;
    methods.num_dims = [](void*, TF_Status*) { return 2; };
    methods.dim = [](void*, int, TF_Status*) { return int64_t{2}; };
    methods.deallocator = [](void*) { ++tensors_freed; };
    return TFE_NewCustomDeviceTensorHandle(ctx, on, TF_FLOAT, nullptr, methods, s);
  }

  void Register() { TFE_RegisterCustomDevice(context, device, kFirst, nullptr, status); }

  TFE_CustomDevice device;
};

TEST_F(MadeUpDevice, AllIsFreedOnceOnEveryPath) {
  Register();
  Register();
  EXPECT_EQ(devices_deleted, 1);
  EXPECT_EQ(NewTensor(context, kSecond, status), nullptr);
  EXPECT_EQ(tensors_freed, 1);
  Handle tensor = Own(NewTensor(context, kFirst, status));
  TFE_DeleteContext(std::exchange(context, nullptr));
  EXPECT_EQ(devices_deleted, 1);
  tensor = nullptr;
  EXPECT_EQ(devices_deleted, 2);
  EXPECT_EQ(tensors_freed, 2);
}

TEST_F(MadeUpDevice, ItsFaultsAreErrorsThatNameIt) {
  Register();
  const Handle x = Own(NewTensor(context, kFirst, status));
  Read(x);
  EXPECT_TRUE(Ended(TF_DATA_LOSS, "COLUMNS:0: the cable is loose"));
  Run("Neg", {x});
  EXPECT_TRUE(Ended(TF_INTERNAL, "outputs for Neg of the wrong number"));
  TFE_TensorHandleCopyToDevice(Matrix({1, 2}).get(), context, kFirst, status);
  EXPECT_TRUE(Ended(TF_INTERNAL, "a copy of another type or shape"));
}

TEST_F(MadeUpDevice, AnIncompleteOrOlderOneIsRefused) {
  device.execute = nullptr;
  Register();
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "`execute`"));
  device.version = 3;
  Register();
  EXPECT_TRUE(Ended(TF_INVALID_ARGUMENT, "is 3, not 4"));
}

TEST_F(MadeUpDevice, ItSeesTheAttrsAndMayTurnAnOpDown) {
  device.execute = [](const TFE_Op* op, int*, TFE_TensorHandle** outputs, TF_Status* s, void*) {
    TF_Buffer* attrs = TF_NewBuffer();
    TFE_OpAttrsSerialize(TFE_OpGetAttrs(op), attrs, s);
    attrs_seen.assign(static_cast<const char*>(attrs->data), attrs->length);
    TF_DeleteBuffer(attrs);
    outputs[0] = NewTensor(TFE_OpGetContext(op, s), kFirst, s);
  };
  device.shall_pin_to_this_device = [](const TFE_Op* op, TF_Status* s) {
    return std::string(TFE_OpGetName(op, s)) == "MatMul";
  };
  Register();
  const Handle x = Own(NewTensor(context, kFirst, status));
  EXPECT_EQ(DeviceOf(Run("MatMul", {x, x}, kCpu)), kFirst);
  EXPECT_NE(attrs_seen.find("transpose_a"), attrs_seen.npos);
  Run("Neg", {x});
  EXPECT_TRUE(Ended(TF_DATA_LOSS, "the cable is loose"));
}

}  // namespace
}  // namespace tf::testing
