// Running ops and functions at once.

#include "tour.h"

static TFE_Context* context;

// It deletes `tensor`.
static TFE_TensorHandle* Handle(TF_Tensor* tensor) {
  TFE_TensorHandle* handle = TFE_NewTensorHandle(tensor, status);
  CHECK();
  TF_DeleteTensor(tensor);
  return handle;
}

static TFE_Op* Start(const char* name, TFE_TensorHandle* first, TFE_TensorHandle* second) {
  TFE_Op* op = TFE_NewOp(context, name, status);
  CHECK();
  if (first != NULL) TFE_OpAddInput(op, first, status);
  if (second != NULL) TFE_OpAddInput(op, second, status);
  return op;
}

// Deletes `op`, and returns its output, if it has one.
static TFE_TensorHandle* Execute(TFE_Op* op) {
  TFE_TensorHandle* output = NULL;
  int count = 1;
  TFE_Execute(op, &output, &count, status);
  TFE_DeleteOp(op);
  return output;
}

static void Print(const char* label, TFE_Op* op) {
  TFE_TensorHandle* handle = Execute(op);
  CHECK();
  PrintTensor(label, TFE_TensorHandleResolve(handle, status));
  TFE_DeleteTensorHandle(handle);
}

static void Variables(TFE_TensorHandle* x) {
  TFE_Op* op = Start("VarHandleOp", NULL, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  TFE_OpSetAttrShape(op, "shape", (int64_t[]){2}, 1, status);
  TFE_OpSetAttrString(op, "shared_name", "v", 1);
  TFE_TensorHandle* variable = Execute(op);
  CHECK();
  Execute(Start("AssignVariableOp", variable, x));
  Execute(Start("AssignAddVariableOp", variable, x));
  CHECK();
  op = Start("ReadVariableOp", variable, NULL);
  TFE_OpSetAttrType(op, "dtype", TF_FLOAT);
  Print("variable", op);
  PrintTensor("its first value", TFE_TensorHandleResolve(x, status));
  TFE_DeleteTensorHandle(variable);
}

void TourEager(void) {
  TFE_ContextOptions* options = TFE_NewContextOptions();
  context = TFE_NewContext(options, status);
  CHECK();
  TFE_DeleteContextOptions(options);
  TFE_TensorHandle *x = Handle(Floats(2, (float[]){1, 2})),
                   *y = Handle(Floats(3, (float[]){3, 4, 5}));
  TFE_TensorHandle* axis = Handle(NewTensor(TF_INT32, 0, (int32_t[]){0}));
  printf("handle: type %d, rank %d, size %d, on %s\n", (int)TFE_TensorHandleDataType(y),
         TFE_TensorHandleNumDims(y, status), (int)TFE_TensorHandleDim(y, 0, status),
         TFE_TensorHandleBackingDeviceName(y, status));

  Print("product", Start("Mul", x, x));
  Execute(Start("Mul", x, y));
  PrintCode("shapes that do not fit");
  TFE_NewOp(context, "NoSuchOp", status);
  PrintCode("no such op");

  TFE_Op* op = Start("ConcatV2", NULL, NULL);
  TFE_OpAddInputList(op, (TFE_TensorHandle*[]){x, y}, 2, status);
  TFE_OpAddInput(op, axis, status);
  TFE_OpSetDevice(op, "/device:CPU:0", status);
  printf("%s has %d values\n", TFE_OpGetName(op, status),
         TFE_OpGetInputLength(op, "values", status));
  Print("joined", op);
  op = Start("Sum", y, axis);
  TFE_OpSetAttrBool(op, "keep_dims", 1);
  unsigned char is_list = 1;
  const TF_AttrType type = TFE_OpGetAttrType(op, "keep_dims", &is_list, status);
  printf("keep_dims: type %d, list %d\n", (int)type, is_list);
  Print("sum", op);
  Variables(x);

  TF_Function* function = NewPolynomial();
  TFE_ContextAddFunction(context, function, status);
  TF_DeleteFunction(function);
  Print("function", Start("polynomial", y, NULL));
  TFE_ContextRemoveFunction(context, "polynomial", status);
  printf("still there: %d\n", TFE_ContextHasFunction(context, "polynomial"));

  TFE_DeleteTensorHandle(x);
  TFE_DeleteTensorHandle(y);
  TFE_DeleteTensorHandle(axis);
  TFE_DeleteContext(context);
}
