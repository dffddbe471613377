// Building and inspecting graphs, GraphDefs, and sessions.

#include "tour.h"

static void PrintNodes(TF_Graph* graph, const char* const* names) {
  for (; *names != NULL; ++names) {
    TF_Operation* oper = TF_GraphOperationByName(graph, *names);
    printf("%s = %s(", TF_OperationName(oper), TF_OperationOpType(oper));
    for (int i = 0; i < TF_OperationNumInputs(oper); ++i) {
      const TF_Output input = TF_OperationInput((TF_Input){oper, i});
      printf(" %s:%d", TF_OperationName(input.oper), input.index);
    }
    TF_Operation* before[4];
    for (int i = 0; i < TF_OperationGetControlInputs(oper, before, 4); ++i)
      printf(" ^%s", TF_OperationName(before[i]));
    printf(" ) on '%s', %d consumers, %d control outputs\n", TF_OperationDevice(oper),
           TF_OperationOutputNumConsumers((TF_Output){oper, 0}),
           TF_OperationNumControlOutputs(oper));
  }
}

static void PrintMetadata(TF_Operation* oper, const char* name) {
  const TF_AttrMetadata about = TF_OperationGetAttrMetadata(oper, name, status);
  CHECK();
  printf("attr %s: list %d of %d, type %d, size %d\n", name, about.is_list, (int)about.list_size,
         (int)about.type, (int)about.total_size);
}

static void Attrs(void) {
  TF_Graph* graph = TF_NewGraph();
  TF_OperationDescription* desc = TF_NewOperation(graph, "Placeholder", "image");
  TF_SetAttrType(desc, "dtype", TF_FLOAT);
  TF_SetAttrShape(desc, "shape", (int64_t[]){-1, 8, 8, 3}, 4);
  const TF_Output image = Finish(desc);
  TF_GraphSetTensorShape(graph, image, (int64_t[]){2, -1, 8, 3}, 4, status);
  CHECK();
  TF_GraphSetTensorShape(graph, image, (int64_t[]){2}, 1, status);
  PrintCode("another rank");

  desc = TF_NewOperation(graph, "AvgPool", "pool");
  TF_AddInput(desc, image);
  TF_SetAttrIntList(desc, "ksize", (int64_t[]){1, 2, 2, 1}, 4);
  TF_SetAttrIntList(desc, "strides", (int64_t[]){1, 2, 4, 1}, 4);
  TF_SetAttrString(desc, "padding", "VALID", 5);
  const TF_Output pool = Finish(desc);
  int64_t dims[4], strides[4];
  TF_GraphGetTensorShape(graph, pool, dims, 4, status);
  TF_OperationGetAttrIntList(pool.oper, "strides", strides, 4, status);
  for (int i = 0; i < 4; ++i) printf("size %d, stride %d\n", (int)dims[i], (int)strides[i]);
  char text[8] = "";
  TF_OperationGetAttrString(pool.oper, "data_format", text, sizeof text - 1, status);
  TF_DataType type;
  TF_OperationGetAttrType(pool.oper, "T", &type, status);
  TF_OperationGetAttrShape(image.oper, "shape", dims, 4, status);
  CHECK();
  printf("%d attrs, format %s, type %d, batch %d\n", TF_OperationGetNumAttrs(pool.oper), text,
         (int)type, (int)dims[0]);
  PrintMetadata(pool.oper, "ksize");
  PrintMetadata(pool.oper, "padding");
  PrintMetadata(image.oper, "shape");
  TF_OperationGetAttrInt(pool.oper, "padding", dims, status);
  PrintCode("attr of another kind");
  TF_OperationGetAttrMetadata(pool.oper, "nothing", status);
  PrintCode("missing attr");

  desc = TF_NewOperation(graph, "LeakyRelu", "leaky");
  TF_AddInput(desc, pool);
  TF_SetAttrValueProto(desc, "alpha", "\045\000\000\200\076", 5, status);
  float alpha;
  TF_OperationGetAttrFloat(Finish(desc).oper, "alpha", &alpha, status);

  desc = TF_NewOperation(graph, "IdentityN", "both");
  TF_AddInputList(
      desc, (TF_Output[]){image, Constant(graph, "c", NewTensor(TF_INT64, 2, (int64_t[]){7, -1}))},
      2);
  TF_Operation* both = Finish(desc).oper;
  TF_DataType types[2];
  TF_OperationGetAttrTypeList(both, "T", types, 2, status);
  printf("alpha %g, types %d %d, %d outputs\n", alpha, (int)types[0], (int)types[1],
         TF_OperationOutputListLength(both, "output", status));
  TF_Tensor* value;
  TF_OperationGetAttrTensor(TF_GraphOperationByName(graph, "c"), "value", &value, status);
  CHECK();
  PrintTensor("value", value);
  TF_DeleteGraph(graph);
}

// y = (x + 10) * x, after a node that does nothing.
static TF_Buffer* ExportedGraph(void) {
  TF_Graph* graph = TF_NewGraph();
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT),
                  ten = Constant(graph, "ten", Floats(0, (float[]){10}));
  const TF_Output sum = Apply(graph, "AddV2", "sum", 2, (TF_Output[]){x, ten});
  TF_Operation* nothing = Apply(graph, "NoOp", "nothing", 0, NULL).oper;
  TF_OperationDescription* desc = TF_NewOperation(graph, "Mul", "y");
  TF_AddInput(desc, sum);
  TF_AddInput(desc, x);
  TF_AddControlInput(desc, nothing);
  TF_SetDevice(desc, "/device:CPU:0");
  Finish(desc);
  TF_Buffer* buffer = TF_NewBuffer();
  TF_GraphToGraphDef(graph, buffer, status);
  CHECK();
  TF_GraphToGraphDef(graph, buffer, status);
  PrintCode("export to a full buffer");
  TF_DeleteGraph(graph);
  return buffer;
}

static void Imports(TF_Graph* graph) {
  TF_Buffer* graph_def = ExportedGraph();
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, graph_def, options, status);
  CHECK();
  TF_GraphImportGraphDef(graph, graph_def, options, status);
  PrintCode("the same names again");
  TF_Buffer cut = {graph_def->data, 11, NULL};
  TF_GraphImportGraphDef(graph, &cut, options, status);
  PrintCode("a part of a GraphDef");
  TF_ImportGraphDefOptionsSetUniquifyNames(options, 1);
  TF_GraphImportGraphDef(graph, graph_def, options, status);
  CHECK();

  const TF_Output x = {TF_GraphOperationByName(graph, "x"), 0},
                  y = {TF_GraphOperationByName(graph, "y"), 0};
  TF_ImportGraphDefOptionsSetPrefix(options, "again");
  TF_ImportGraphDefOptionsAddInputMapping(options, "x", 0, y);
  TF_ImportGraphDefOptionsAddInputMapping(options, "absent", 0, y);
  TF_ImportGraphDefOptionsRemapControlDependency(options, "nothing",
                                                 TF_GraphOperationByName(graph, "ten"));
  TF_ImportGraphDefOptionsAddControlDependency(options, TF_GraphOperationByName(graph, "nothing"));
  TF_ImportGraphDefOptionsAddReturnOutput(options, "y", 0);
  TF_ImportGraphDefOptionsAddReturnOutput(options, "x", 0);
  TF_ImportGraphDefOptionsAddReturnOperation(options, "sum");
  TF_ImportGraphDefResults* results =
      TF_GraphImportGraphDefWithResults(graph, graph_def, options, status);
  CHECK();
  int outputs, opers, missing, *indices;
  TF_Output* output;
  TF_Operation** oper;
  const char** names;
  TF_ImportGraphDefResultsReturnOutputs(results, &outputs, &output);
  TF_ImportGraphDefResultsReturnOperations(results, &opers, &oper);
  TF_ImportGraphDefResultsMissingUnusedInputMappings(results, &missing, &names, &indices);
  printf("%d outputs: %s %s; %d operation: %s; %d missing: %s:%d\n", outputs,
         TF_OperationName(output[0].oper), TF_OperationName(output[1].oper), opers,
         TF_OperationName(oper[0]), missing, names[0], indices[0]);
  PrintNodes(graph, (const char*[]){"y", "y_1", "again/ten", "again/sum", "again/y", NULL});
  RunAndPrint("twice", graph, x, Floats(2, (float[]){1, 2}), output[0]);
  TF_DeleteImportGraphDefResults(results);
  TF_DeleteImportGraphDefOptions(options);
  TF_DeleteBuffer(graph_def);
}

static void Options(TF_Graph* graph) {
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_SetConfig(options, "\377", 1, status);
  PrintCode("a corrupt ConfigProto");
  TF_SetConfig(options, "\020\001\070\001", 4, status);  // One thread, and soft placement.
  CHECK();
  TF_Session* session = TF_NewSession(graph, options, status);
  TF_DeviceList* devices = TF_SessionListDevices(session, status);
  printf("%s is a %s\n", TF_DeviceListName(devices, 0, status),
         TF_DeviceListType(devices, 0, status));
  TF_DeleteDeviceList(devices);

  const TF_Output x = {TF_GraphOperationByName(graph, "x"), 0},
                  y = {TF_GraphOperationByName(graph, "y"), 0};
  const TF_Buffer full_trace = {"\010\003", 2, NULL};
  TF_Buffer* metadata = TF_NewBuffer();
  TF_Tensor *value = Floats(0, (float[]){3}), *result;
  TF_SessionRun(session, &full_trace, &x, &value, 1, &y, &result, 1, NULL, 0, metadata, status);
  CHECK();
  PrintTensor(metadata->length > 0 ? "traced" : "not traced", result);
  TF_SessionRun(session, NULL, NULL, NULL, 0, &y, &result, 1, NULL, 0, NULL, status);
  PrintCode("no feed");
  TF_DeleteTensor(value);
  TF_DeleteBuffer(metadata);
  TF_CloseSession(session, status);
  TF_DeleteSession(session, status);
  TF_DeleteSessionOptions(options);
}

void TourGraphs(void) {
  Attrs();
  TF_Graph* graph = TF_NewGraph();
  Imports(graph);
  Options(graph);
  TF_DeleteGraph(graph);
}
