#include "tensorflow/c/c_api.h"

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cstdio>
#include <initializer_list>
#include <memory>
#include <string>
#include <thread>
#include <vector>

extern "C" int Tour(void);

namespace {

using TensorPtr = std::unique_ptr<TF_Tensor, decltype(&TF_DeleteTensor)>;

float& First(const TensorPtr& tensor) { return *static_cast<float*>(TF_TensorData(tensor.get())); }

TensorPtr Scalar(float value) {
  TensorPtr tensor(TF_AllocateTensor(TF_FLOAT, nullptr, 0, sizeof(float)), TF_DeleteTensor);
  First(tensor) = value;
  return tensor;
}

TEST(Library, ExportsItsCFunctionsAndNotItsBlas) {
  EXPECT_NE(std::string(TF_Version()).find('.'), std::string::npos);
  EXPECT_NE(dlsym(RTLD_DEFAULT, "TF_Version"), nullptr);
  EXPECT_EQ(dlsym(RTLD_DEFAULT, "cblas_sgemm"), nullptr);
}

TEST(Tensor, CallsTheDeallocatorOnceOnEveryPath) {
  alignas(8) char bytes[17] = {};
  int calls = 0;
  const auto make = [&](TF_DataType type, int64_t size, char* data) {
    const auto count = [](void*, size_t, void* n) { ++*static_cast<int*>(n); };
    return TensorPtr(TF_NewTensor(type, &size, 1, data, 16, count, &calls), TF_DeleteTensor);
  };
  TensorPtr tensor = make(TF_DOUBLE, 2, bytes);
  EXPECT_EQ(TF_TensorData(tensor.get()), bytes);
  EXPECT_EQ(TF_TensorByteSize(tensor.get()), 16u);
  EXPECT_EQ(TF_Dim(tensor.get(), 1), -1);
  EXPECT_EQ(calls, 0);
  tensor = make(TF_DOUBLE, 2, bytes + 1);
  EXPECT_NE(TF_TensorData(tensor.get()), bytes + 1);
  EXPECT_EQ(make(TF_DOUBLE, 3, bytes), nullptr);
  EXPECT_EQ(make(TF_DOUBLE, -1, bytes), nullptr);
  EXPECT_EQ(make(TF_DOUBLE, INT64_MAX, bytes), nullptr);
  EXPECT_EQ(make(TF_RESOURCE, 1, bytes), nullptr);
  EXPECT_EQ(make(static_cast<TF_DataType>(11), 1, bytes), nullptr);
  EXPECT_EQ(calls, 7);
}

TEST(SavedModel, GivesASessionAndTheMetaGraphOrNeither) {
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_Buffer* meta_graph = TF_NewBuffer();
  const auto load = [&](const char* tag) {
    return TF_LoadSessionFromSavedModel(nullptr, nullptr,
                                        "tensorflow/core/exchange/testdata/saved_by_tf1", &tag, 1,
                                        graph, meta_graph, status);
  };
  EXPECT_EQ(load("train"), nullptr);
  EXPECT_EQ(TF_GetCode(status), TF_NOT_FOUND);
  TF_Session* session = load("serve");
  ASSERT_NE(session, nullptr) << TF_Message(status);
  const std::string described(static_cast<const char*>(meta_graph->data), meta_graph->length);
  EXPECT_NE(described.find("serving_default"), std::string::npos);
  const TF_Output weights{TF_GraphOperationByName(graph, "w"), 0};
  TF_Tensor* value = nullptr;
  TF_SessionRun(session, nullptr, nullptr, nullptr, 0, &weights, &value, 1, nullptr, 0, nullptr,
                status);
  ASSERT_NE(value, nullptr) << TF_Message(status);
  EXPECT_EQ(First(TensorPtr(value, TF_DeleteTensor)), 1);
  TF_DeleteSession(session, status);
  TF_DeleteBuffer(meta_graph);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
}

class GraphTest : public testing::Test {
 protected:
  GraphTest() {
    TF_SessionOptions* options = TF_NewSessionOptions();
    session_ = TF_NewSession(graph_, options, status_);
    TF_DeleteSessionOptions(options);
  }
  ~GraphTest() override {
    TF_DeleteGraph(graph_);
    TF_DeleteSession(session_, status_);
    TF_DeleteStatus(status_);
  }

  TF_OperationDescription* Start(const char* op, const char* name,
                                 std::initializer_list<TF_Output> inputs = {}) {
    TF_OperationDescription* desc = TF_NewOperation(graph_, op, name);
    for (const TF_Output input : inputs) TF_AddInput(desc, input);
    return desc;
  }
  TF_Output Finish(TF_OperationDescription* desc) { return {TF_FinishOperation(desc, status_), 0}; }

  // A float node with the attrs dtype and shape.
  TF_Output Source(const char* op, const char* name, std::initializer_list<int64_t> dims = {}) {
    TF_OperationDescription* desc = Start(op, name);
    TF_SetDevice(desc, "/device:CPU:0");
    TF_SetAttrType(desc, "dtype", TF_FLOAT);
    TF_SetAttrShape(desc, "shape", dims.begin(), dims.size());
    return Finish(desc);
  }

  TensorPtr Run(TF_Output fetch, TF_Output feed = {},
                const TensorPtr& value = {nullptr, TF_DeleteTensor}) {
    TF_Tensor* input = value.get();
    TF_Tensor* output = input;
    TF_SessionRun(session_, nullptr, &feed, &input, input != nullptr, &fetch, &output, 1, nullptr,
                  0, nullptr, status_);
    return {output, TF_DeleteTensor};
  }

  void ExpectError(TF_Code code, const char* words) {
    EXPECT_EQ(TF_GetCode(status_), code);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, words, TF_Message(status_));
  }

  TF_Status* status_ = TF_NewStatus();
  TF_Graph* graph_ = TF_NewGraph();
  TF_Session* session_;
};

TEST_F(GraphTest, InfersPartialShapesAndDescribesNodes) {
  const TF_Output parts[] = {Source("Placeholder", "a", {-1, -1}),
                             Source("Placeholder", "b", {-1, 3})};
  TF_OperationDescription* desc = Start("Pack", "both");
  TF_AddInputList(desc, parts, 2);
  TF_SetAttrInt(desc, "axis", -1);
  const TF_Output both = Finish(desc);
  ASSERT_EQ(TF_GraphGetTensorNumDims(graph_, both, status_), 3) << TF_Message(status_);
  int64_t dims[3];
  TF_GraphGetTensorShape(graph_, both, dims, 3, status_);
  EXPECT_TRUE(dims[0] == -1 && dims[1] == 3 && dims[2] == 2);
  TF_GraphGetTensorShape(graph_, both, dims, 2, status_);
  ExpectError(TF_INVALID_ARGUMENT, "[?,3,2]");

  EXPECT_EQ(TF_GraphOperationByName(graph_, "both"), both.oper);
  EXPECT_STREQ(TF_OperationOpType(both.oper), "Pack");
  EXPECT_EQ(TF_OperationInput({both.oper, 1}).oper, parts[1].oper);
  EXPECT_EQ(TF_OperationInputType({both.oper, 1}), TF_FLOAT);
  EXPECT_EQ(TF_OperationInputType({both.oper, 2}), 0);
}

TEST_F(GraphTest, ABadNodeIsReportedAndLeavesNoTrace) {
  const TF_Output x = Source("Placeholder", "x", {2, 3});
  Finish(Start("Conv9D", "n", {x}));
  ExpectError(TF_NOT_FOUND, "Conv9D");
  Finish(Start("Neg", "x", {x}));
  ExpectError(TF_INVALID_ARGUMENT, "Duplicate");
  Finish(Start("Neg", "n", {x, x}));
  ExpectError(TF_INVALID_ARGUMENT, "expected 1 inputs");
  Finish(Start("Neg", "n", {{x.oper, 1}}));
  ExpectError(TF_OUT_OF_RANGE, "no output 1");
  Finish(Start("Neg", "n", {{nullptr, 0}}));
  ExpectError(TF_INVALID_ARGUMENT, "null");
  Finish(Start("MatMul", "n", {x, x}));
  ExpectError(TF_INVALID_ARGUMENT, "size-incompatible");
  Finish(Start("Placeholder", "n"));
  ExpectError(TF_INVALID_ARGUMENT, "'dtype' is missing");

  TF_OperationDescription* desc = Start("Neg", "n", {x});
  TF_SetAttrFloat(desc, "alpha", 1);
  Finish(desc);
  ExpectError(TF_INVALID_ARGUMENT, "'alpha' is not supported");
  TF_SetAttrBool(desc = Start("Neg", "n", {x}), "T", 1);
  Finish(desc);
  ExpectError(TF_INVALID_ARGUMENT, "kind type");
  TF_SetDevice(desc = Start("Neg", "n", {x}), "/task:first");
  Finish(desc);
  ExpectError(TF_INVALID_ARGUMENT, "task:first");
  TF_Graph* other = TF_NewGraph();
  TF_AddInput(desc = TF_NewOperation(other, "Neg", "n"), x);
  Finish(desc);
  ExpectError(TF_INVALID_ARGUMENT, "another graph");
  TF_DeleteGraph(other);

  size_t position = 0;
  EXPECT_STREQ(TF_OperationName(TF_GraphNextOperation(graph_, &position)), "x");
  EXPECT_EQ(TF_GraphNextOperation(graph_, &position), nullptr);
}

TEST_F(GraphTest, VariablesLastBetweenRunsAndShareNoMemoryWithTheCaller) {
  const TF_Output v = Source("VarHandleOp", "v"), x = Source("Placeholder", "x");
  const auto read = [&](const char* name, const char* update) {
    TF_OperationDescription* desc = Start("ReadVariableOp", name, {v});
    TF_SetAttrType(desc, "dtype", TF_FLOAT);
    if (update != nullptr) TF_AddControlInput(desc, Finish(Start(update, update, {v, x})).oper);
    return Finish(desc);
  };
  const TF_Output plain = read("plain", nullptr);
  EXPECT_EQ(Run(plain), nullptr);
  ExpectError(TF_FAILED_PRECONDITION, "no value");

  const TensorPtr input = Scalar(2);
  const TensorPtr assigned = Run(read("assigned", "AssignVariableOp"), x, input);
  ASSERT_NE(assigned, nullptr) << TF_Message(status_);
  First(assigned) = First(input) = 40;
  EXPECT_EQ(First(Run(read("added", "AssignAddVariableOp"), x, input)), 42);
  EXPECT_EQ(First(Run(plain)), 42);
  EXPECT_STREQ(TF_Message(status_), "");

  TF_CloseSession(session_, status_);
  Run(plain);
  ExpectError(TF_FAILED_PRECONDITION, "closed");
}

TEST_F(GraphTest, ASessionOutlivesItsGraphAndChecksFeeds) {
  const TF_Output x = Source("Placeholder", "x"), vector = Source("Placeholder", "vector", {-1});
  const TF_Output y = Finish(Start("Square", "y", {x}));
  TF_DeleteGraph(graph_);
  graph_ = nullptr;
  EXPECT_EQ(First(Run(y, x, Scalar(3))), 9);
  EXPECT_EQ(Run(vector, vector, Scalar(3)), nullptr);
  ExpectError(TF_INVALID_ARGUMENT, "cannot feed float32[] to 'vector'");
}

TEST_F(GraphTest, ThreadsBuildImportExportAndRunAtOnce) {
  const TF_Output x = Source("Placeholder", "x");
  TF_Buffer* graph_def = TF_NewBuffer();
  TF_GraphToGraphDef(graph_, graph_def, status_);
  const auto work = [&](int thread) {
    TF_Status* status = TF_NewStatus();
    TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
    TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
    for (int i = 0; i < 30; ++i) {
      TF_GraphImportGraphDef(graph_, graph_def, options, status);
      EXPECT_EQ(TF_GetCode(status), TF_OK) << TF_Message(status);
      const std::string name = "neg" + std::to_string(thread * 100 + i);
      const TF_Output y{TF_FinishOperation(Start("Neg", name.c_str(), {x}), status), 0};
      TF_GraphSetTensorShape(graph_, y, nullptr, 0, status);
      TF_Buffer* exported = TF_NewBuffer();
      TF_GraphToGraphDef(graph_, exported, status);
      TF_DeleteBuffer(exported);
      const TensorPtr value = Scalar(i);
      TF_Tensor *input = value.get(), *output = nullptr;
      TF_SessionRun(session_, nullptr, &x, &input, 1, &y, &output, 1, nullptr, 0, nullptr, status);
      ASSERT_NE(output, nullptr) << TF_Message(status);
      EXPECT_EQ(*static_cast<float*>(TF_TensorData(output)), -i);
      TF_DeleteTensor(output);
    }
    TF_DeleteImportGraphDefOptions(options);
    TF_DeleteStatus(status);
  };
  std::vector<std::thread> threads;
  for (int i = 0; i < 4; ++i) threads.emplace_back(work, i);
  for (std::thread& thread : threads) thread.join();
  TF_DeleteBuffer(graph_def);
  EXPECT_EQ(TF_OperationOutputNumConsumers(x), 120);
  EXPECT_NE(TF_GraphOperationByName(graph_, "x_120"), nullptr);
}

TEST(TourTest, PrintsWhatItDoesWithTensorFlow) {
  std::string expected(1 << 16, 0);
  FILE* file = std::fopen("tensorflow/c/tour/expected.txt", "rb");
  ASSERT_NE(file, nullptr);
  expected.resize(std::fread(expected.data(), 1, expected.size(), file));
  std::fclose(file);
  testing::internal::CaptureStdout();
  Tour();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), expected);
}

}  // namespace
