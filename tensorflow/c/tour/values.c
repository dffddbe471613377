// Statuses, buffers, tensors of all types, and the lists of ops.

#include <errno.h>

#include "tour.h"

static void PrintBytes(const char* label, const TF_Buffer* buffer) {
  printf("%s: ", label);
  for (size_t i = 0; i < buffer->length; ++i)
    printf("%02x", ((const unsigned char*)buffer->data)[i]);
  printf("\n");
}

static int Contains(const TF_Buffer* buffer, const char* text) {
  for (size_t i = 0; i + strlen(text) <= buffer->length; ++i) {
    if (memcmp((const char*)buffer->data + i, text, strlen(text)) == 0) return 1;
  }
  return 0;
}

static void Types(void) {
  static const TF_DataType kTypes[] = {TF_DOUBLE, TF_HALF,   TF_BFLOAT16, TF_INT8,
                                       TF_INT16,  TF_INT32,  TF_INT64,    TF_UINT8,
                                       TF_UINT16, TF_UINT32, TF_UINT64,   TF_BOOL};
  for (size_t i = 0; i < sizeof kTypes / sizeof *kTypes; ++i) {
    TF_Graph* graph = TF_NewGraph();
    const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
    TF_OperationDescription* desc = TF_NewOperation(graph, "Cast", "cast");
    TF_AddInput(desc, x);
    TF_SetAttrType(desc, "DstT", kTypes[i]);
    RunAndPrint("cast", graph, x, Floats(3, (float[]){0, 1.5f, 100}), Finish(desc));
    TF_DeleteGraph(graph);
  }

  TF_Tensor* bits = NewTensor(TF_UINT8, 0, "");
  TF_Tensor* floats = Floats(2, (float[]){1, -2});
  TF_TensorBitcastFrom(floats, TF_UINT16, bits, (int64_t[]){2, 2}, 2, status);
  CHECK();
  TF_TensorBitcastFrom(floats, TF_UINT16, bits, (int64_t[]){3}, 1, status);
  PrintCode("bitcast to another size");
  TF_DeleteTensor(floats);
  PrintTensor("bitcast", bits);
}

static void Strings(void) {
  static const char kLong[] = "a string that does not fit inside its object";
  TF_Tensor* tensor = TF_AllocateTensor(TF_STRING, (int64_t[]){3}, 1, 3 * sizeof(TF_TString));
  TF_TString* texts = TF_TensorData(tensor);
  for (int i = 0; i < 3; ++i) TF_StringInit(&texts[i]);
  TF_TString_Copy(&texts[0], "short", 5);
  TF_StringAssignView(&texts[1], kLong, strlen(kLong));
  TF_TString own;
  TF_StringInit(&own);
  TF_StringCopy(&own, kLong, strlen(kLong));
  printf("strings: %d bytes, kinds %d %d %d, '%s'\n", (int)TF_TensorByteSize(tensor),
         (int)TF_StringGetType(&texts[0]), (int)TF_StringGetType(&texts[1]),
         (int)TF_StringGetType(&own), TF_StringGetDataPointer(&own));
  TF_StringDealloc(&own);

  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = Placeholder(graph, "x", TF_STRING);
  const TF_Output order = Constant(graph, "order", NewTensor(TF_INT32, 3, (int32_t[]){2, 1, 0}));
  const TF_Output axis = Constant(graph, "axis", NewTensor(TF_INT32, 0, (int32_t[]){0}));
  RunAndPrint("strings", graph, x, tensor,
              Apply(graph, "GatherV2", "gather", 3, (TF_Output[]){x, order, axis}));
  TF_DeleteGraph(graph);
}

static void ApiDefs(void) {
  static const char kOverrides[] =
      "# A comment.\n"
      "op { graph_op_name: 'Sub' visibility: HIDDEN endpoint { name: \"math.minus\" }\n"
      "  in_arg { name: 'y' rename_to: 'subtrahend' } arg_order: ['y', 'x']\n"
      "  summary: 'Takes ' 'away.\\n'\n"
      "  description: <<END\nOne line,\nand another.\nEND\n"
      "  description_suffix: 'The end.' }\n";
  static const char kWrong[] = "op { graph_op_name: 'Sub' in_arg { name: 'nothing' } }";
  TF_Buffer* ops = TF_GetAllOpList();
  printf("op list: %d %d\n", Contains(ops, "\n\006MatMul"), Contains(ops, "NoSuchOp"));
  TF_ApiDefMap* map = TF_NewApiDefMap(ops, status);
  CHECK();
  TF_ApiDefMapPut(map, kWrong, strlen(kWrong), status);
  PrintCode("override of a missing input");
  TF_ApiDefMapPut(map, "op {", 4, status);
  PrintCode("malformed override");
  TF_ApiDefMapPut(map, kOverrides, strlen(kOverrides), status);
  CHECK();
  TF_Buffer* def = TF_ApiDefMapGet(map, "Sub", 3, status);
  CHECK();
  PrintBytes("ApiDef", def);
  TF_ApiDefMapPut(map, kOverrides, strlen(kOverrides), status);
  PrintCode("late override");
  TF_DeleteBuffer(def);
  TF_DeleteApiDefMap(map);
  TF_DeleteBuffer(ops);
}

void TourValues(void) {
  TF_SetStatus(status, TF_CANCELLED, "enough");
  printf("status: %s\n", TF_Message(status));
  TF_SetStatusFromIOError(status, ENOENT, "file");
  PrintCode("missing file");

  // A TensorProto of three floats, with one value for all.
  TF_Buffer* buffer =
      TF_NewBufferFromString("\010\001\022\004\022\002\010\003\052\004\000\000\300\077", 14);
  PrintBytes("buffer", buffer);
  TF_Tensor* tensor = Floats(3, (float[]){0, 0, 0});
  TF_TensorFromProto(buffer, tensor, status);
  CHECK();
  PrintTensor("from a proto", tensor);
  TF_DeleteBuffer(buffer);

  Types();
  Strings();
  ApiDefs();
}
