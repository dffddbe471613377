/* A task of a cluster in C, for mixed_test.py. Usage: c_task SERVER_DEF_FILE [DEVICE...]
 * With no device, it serves until its standard input ends. Otherwise it is a client, which has each
 * device in turn square a 2, and prints the result. */

#include <stdio.h>
#include <stdlib.h>

#include "tensorflow/c/eager/c_api.h"

static TF_Status* status;

static void Check(void) {
  if (TF_GetCode(status) == TF_OK) return;
  printf("error %d: %s\n", TF_GetCode(status), TF_Message(status));
  exit(1);
}

static void Serve(const char* definition, size_t size) {
  TF_Server* server = TF_NewServer(definition, size, status);
  Check();
  TF_ServerStart(server, status);
  Check();
  puts(TF_ServerTarget(server));
  fflush(stdout);
  getchar();
  TF_DeleteServer(server);
}

static void Square(const char* definition, size_t size, char** devices) {
  TFE_Context* context = TFE_NewContext(TFE_NewContextOptions(), status);
  TFE_ContextSetServerDef(context, 0, definition, size, status);
  Check();
  TF_Tensor* two = TF_AllocateTensor(TF_FLOAT, NULL, 0, sizeof(float));
  *(float*)TF_TensorData(two) = 2;
  TFE_TensorHandle* value = TFE_NewTensorHandle(two, status);
  for (; *devices != NULL; ++devices) {
    TFE_Op* op = TFE_NewOp(context, "Square", status);
    int count = 1;
    TFE_OpSetDevice(op, *devices, status);
    TFE_OpAddInput(op, value, status);
    TFE_Execute(op, &value, &count, status);
    Check();
  }
  printf("%g\n", *(float*)TF_TensorData(TFE_TensorHandleResolve(value, status)));
}

int main(int argc, char** argv) {
  static char definition[4096];
  const size_t size = fread(definition, 1, sizeof definition, fopen(argv[1], "rb"));
  status = TF_NewStatus();
  argc > 2 ? Square(definition, size, argv + 2) : Serve(definition, size);
  return 0;
}
