// Computes relu(x * w) through the C API, and exits with status 0 only if the result is right.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

static TF_Status* status;

static void Expect(int condition, const char* what) {
  if (condition) return;
  fprintf(stderr, "%s failed: %s\n", what, TF_Message(status));
  exit(EXIT_FAILURE);
}

static void ExpectOk(const char* what) { Expect(TF_GetCode(status) == TF_OK, what); }

static TF_Tensor* Matrix(int64_t rows, int64_t columns, const float* values) {
  const int64_t dims[] = {rows, columns};
  const size_t bytes = (size_t)(rows * columns) * sizeof(float);
  TF_Tensor* tensor = TF_AllocateTensor(TF_FLOAT, dims, 2, bytes);
  Expect(tensor != NULL, "TF_AllocateTensor");
  memcpy(TF_TensorData(tensor), values, bytes);
  return tensor;
}

static TF_Output Finish(TF_OperationDescription* desc) {
  const TF_Output output = {TF_FinishOperation(desc, status), 0};
  ExpectOk("TF_FinishOperation");
  return output;
}

int main(void) {
  static const float kInput[] = {1, 2};
  static const float kWeights[] = {3, -4, 5, -6};
  TF_Graph* graph = TF_NewGraph();
  status = TF_NewStatus();
  TF_Tensor* input = Matrix(1, 2, kInput);
  TF_Tensor* weights = Matrix(2, 2, kWeights);
  TF_Tensor* result = NULL;

  TF_OperationDescription* desc = TF_NewOperation(graph, "Placeholder", "x");
  TF_SetAttrType(desc, "dtype", TF_FLOAT);
  const TF_Output x = Finish(desc);

  desc = TF_NewOperation(graph, "Const", "w");
  TF_SetAttrType(desc, "dtype", TF_FLOAT);
  TF_SetAttrTensor(desc, "value", weights, status);
  ExpectOk("TF_SetAttrTensor");
  const TF_Output w = Finish(desc);

  desc = TF_NewOperation(graph, "MatMul", "product");
  TF_AddInput(desc, x);
  TF_AddInput(desc, w);
  const TF_Output product = Finish(desc);

  desc = TF_NewOperation(graph, "Relu", "y");
  TF_AddInput(desc, product);
  const TF_Output y = Finish(desc);

  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  ExpectOk("TF_NewSession");

  TF_SessionRun(session, NULL, NULL, NULL, 0, &y, &result, 1, NULL, 0, NULL, status);
  Expect(TF_GetCode(status) == TF_INVALID_ARGUMENT, "refusing a run without its feed");
  TF_SessionRun(session, NULL, &x, &input, 1, &y, &result, 1, NULL, 0, NULL, status);
  ExpectOk("TF_SessionRun");
  Expect(TF_NumDims(result) == 2 && TF_Dim(result, 0) == 1 && TF_Dim(result, 1) == 2, "the shape");
  const float* values = TF_TensorData(result);
  printf("libtensorflow %s: relu(x * w) = [%g, %g]\n", TF_Version(), values[0], values[1]);
  Expect(values[0] == 13 && values[1] == 0, "the result");

  TF_CloseSession(session, status);
  ExpectOk("TF_CloseSession");
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
  TF_DeleteGraph(graph);
  TF_DeleteTensor(result);
  TF_DeleteTensor(weights);
  TF_DeleteTensor(input);
  TF_DeleteStatus(status);
  return EXIT_SUCCESS;
}
