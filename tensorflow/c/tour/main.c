#include "tour.h"

TF_Status* status;

void Check(const char* file, int line) {
  if (TF_GetCode(status) == TF_OK) return;
  fprintf(stderr, "%s:%d: %s\n", file, line, TF_Message(status));
  exit(1);
}

void PrintCode(const char* label) {
  printf("%s: code %d\n", label, (int)TF_GetCode(status));
  TF_SetStatus(status, TF_OK, "");
}

void PrintTensor(const char* label, TF_Tensor* tensor) {
  printf("%s: type %d, shape [", label, (int)TF_TensorType(tensor));
  for (int i = 0; i < TF_NumDims(tensor); ++i) printf(i > 0 ? " %d" : "%d", (int)TF_Dim(tensor, i));
  printf("],");
  for (int i = 0; i < TF_TensorElementCount(tensor); ++i) {
    const void* data = TF_TensorData(tensor);
    if (TF_TensorType(tensor) == TF_FLOAT) {
      printf(" %.5g", ((const float*)data)[i]);
    } else if (TF_TensorType(tensor) == TF_STRING) {
      const TF_TString* text = (const TF_TString*)data + i;
      printf(" '%.*s'", (int)TF_StringGetSize(text), TF_StringGetDataPointer(text));
    } else {
      const size_t size = TF_DataTypeSize(TF_TensorType(tensor));
      printf(" 0x");
      for (size_t k = size; k-- > 0;) printf("%02x", ((const unsigned char*)data)[i * size + k]);
    }
  }
  printf("\n");
  TF_DeleteTensor(tensor);
}

TF_Tensor* NewTensor(TF_DataType type, int count, const void* values) {
  const int64_t dims[] = {count};
  const size_t size = TF_DataTypeSize(type) * (count > 0 ? count : 1);
  TF_Tensor* tensor = TF_AllocateTensor(type, dims, count > 0, size);
  memcpy(TF_TensorData(tensor), values, size);
  return tensor;
}

TF_Tensor* Floats(int count, const float* values) { return NewTensor(TF_FLOAT, count, values); }

TF_Output Finish(TF_OperationDescription* desc) {
  const TF_Output output = {TF_FinishOperation(desc, status), 0};
  CHECK();
  return output;
}

TF_Output Constant(TF_Graph* graph, const char* name, TF_Tensor* value) {
  TF_OperationDescription* desc = TF_NewOperation(graph, "Const", name);
  TF_SetAttrType(desc, "dtype", TF_TensorType(value));
  TF_SetAttrTensor(desc, "value", value, status);
  CHECK();
  TF_DeleteTensor(value);
  return Finish(desc);
}

TF_Output Placeholder(TF_Graph* graph, const char* name, TF_DataType type) {
  TF_OperationDescription* desc = TF_NewOperation(graph, "Placeholder", name);
  TF_SetAttrType(desc, "dtype", type);
  return Finish(desc);
}

TF_Output Apply(TF_Graph* graph, const char* op, const char* name, int count,
                const TF_Output* inputs) {
  TF_OperationDescription* desc = TF_NewOperation(graph, op, name);
  for (int i = 0; i < count; ++i) TF_AddInput(desc, inputs[i]);
  return Finish(desc);
}

void RunAndPrint(const char* label, TF_Graph* graph, TF_Output feed, TF_Tensor* value,
                 TF_Output fetch) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session = TF_NewSession(graph, options, status);
  CHECK();
  TF_Tensor* result = NULL;
  TF_SessionRun(session, NULL, &feed, &value, 1, &fetch, &result, 1, NULL, 0, NULL, status);
  CHECK();
  PrintTensor(label, result);
  TF_DeleteTensor(value);
  TF_CloseSession(session, status);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
}

int main(void) {
  status = TF_NewStatus();
  TourValues();
  TourGraphs();
  TourFunctions();
  TourEager();
  TF_DeleteStatus(status);
  return 0;
}
