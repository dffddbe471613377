// Functions, control flow and gradients.

#include "tour.h"

// Makes a function of all of `body`, which it deletes.
static TF_Function* Define(TF_Graph* body, const char* name, int count, const TF_Output* inputs,
                           TF_Output result) {
  TF_Function* function = TF_GraphToFunction(body, name, 0, -1, NULL, count, inputs, 1, &result,
                                             (const char*[]){"result"}, NULL, NULL, status);
  CHECK();
  TF_DeleteGraph(body);
  return function;
}

// op(x, constant)
static void AddFunction(TF_Graph* graph, const char* name, const char* op, float constant) {
  TF_Graph* body = TF_NewGraph();
  const TF_Output x = Placeholder(body, "x", TF_FLOAT),
                  c = Constant(body, "c", Floats(0, &constant));
  TF_Function* function = Define(body, name, 1, &x, Apply(body, op, "op", 2, (TF_Output[]){x, c}));
  TF_GraphCopyFunction(graph, function, NULL, status);
  TF_DeleteFunction(function);
}

TF_Function* NewPolynomial(void) {
  TF_Graph* body = TF_NewGraph();
  const TF_Output x = Placeholder(body, "x", TF_FLOAT),
                  square = Apply(body, "Square", "square", 1, &x);
  return Define(body, "polynomial", 1, &x,
                Apply(body, "AddV2", "sum", 2, (TF_Output[]){square, x}));
}

// Not the true gradient, so that its use shows.
static TF_Function* NewSteepGradient(void) {
  TF_Graph* body = TF_NewGraph();
  const TF_Output inputs[] = {Placeholder(body, "x", TF_FLOAT), Placeholder(body, "dy", TF_FLOAT)};
  const TF_Output slope = Constant(body, "slope", Floats(0, (float[]){100}));
  return Define(body, "steep", 2, inputs,
                Apply(body, "Mul", "dx", 2, (TF_Output[]){inputs[1], slope}));
}

// Returns what is left of `graph` after a trip through a GraphDef.
static TF_Graph* Reloaded(TF_Graph* graph) {
  TF_Buffer* buffer = TF_NewBuffer();
  TF_GraphToGraphDef(graph, buffer, status);
  TF_DeleteGraph(graph);
  graph = TF_NewGraph();
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, buffer, options, status);
  CHECK();
  TF_DeleteImportGraphDefOptions(options);
  TF_DeleteBuffer(buffer);
  return graph;
}

static TF_Output Named(TF_Graph* graph, const char* name) {
  return (TF_Output){TF_GraphOperationByName(graph, name), 0};
}

static void Calls(void) {
  TF_Function *original = NewPolynomial(), *gradient = NewSteepGradient();
  TF_FunctionSetAttrValueProto(original, "_note", "\030\007", 2, status);
  TF_Buffer *definition = TF_NewBuffer(), *note = TF_NewBuffer();
  TF_FunctionToFunctionDef(original, definition, status);
  TF_Function* function =
      TF_FunctionImportFunctionDef(definition->data, definition->length, status);
  TF_FunctionGetAttrValueProto(function, "_note", note, status);
  CHECK();
  printf("%s has the note %d\n", TF_FunctionName(function), ((const char*)note->data)[1]);

  TF_Graph* graph = TF_NewGraph();
  TF_GraphCopyFunction(graph, function, gradient, status);
  TF_GraphCopyFunction(graph, function, gradient, status);
  CHECK();
  AddFunction(graph, "polynomial", "Mul", 2);
  PrintCode("another function of that name");
  TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  Apply(graph, "polynomial", "y", 1, &x);
  graph = Reloaded(graph);
  printf("%d functions\n", TF_GraphNumFunctions(graph));
  RunAndPrint("call", graph, Named(graph, "x"), Floats(2, (float[]){2, 3}), Named(graph, "y"));

  // TensorFlow's TF_AddGradients cannot pass through a call, so this asks for the function's own.
  TF_OperationDescription* desc = TF_NewOperation(graph, "SymbolicGradient", "dx");
  TF_AddInputList(desc, (TF_Output[]){Named(graph, "x"), Named(graph, "x")}, 2);
  TF_SetAttrTypeList(desc, "Tout", (TF_DataType[]){TF_FLOAT}, 1);
  TF_SetAttrFuncName(desc, "f", "polynomial", 10);
  RunAndPrint("given gradient", graph, Named(graph, "x"), Floats(2, (float[]){2, 3}), Finish(desc));

  TF_DeleteGraph(graph);
  TF_DeleteBuffer(definition);
  TF_DeleteBuffer(note);
  TF_DeleteFunction(original);
  TF_DeleteFunction(function);
  TF_DeleteFunction(gradient);
}

static void Loop(void) {
  TF_Graph* graph = TF_NewGraph();
  AddFunction(graph, "is_small", "Less", 100);
  AddFunction(graph, "triple", "Mul", 3);
  const TF_Output x = Placeholder(graph, "x", TF_FLOAT);
  TF_OperationDescription* desc = TF_NewOperation(graph, "While", "loop");
  TF_AddInputList(desc, &x, 1);
  TF_SetAttrFuncName(desc, "cond", "is_small", 8);
  TF_SetAttrFuncName(desc, "body", "triple", 6);
  TF_SetAttrShapeList(desc, "output_shapes", (const int64_t*[]){NULL}, (int[]){-1}, 1);
  Finish(desc);
  graph = Reloaded(graph);
  RunAndPrint("loop", graph, Named(graph, "x"), Floats(0, (float[]){2}), Named(graph, "loop"));
  TF_DeleteGraph(graph);
}

static void Gradients(void) {
  TF_Graph* graph = TF_NewGraph();
  TF_Output x = Placeholder(graph, "x", TF_FLOAT),
            weights = Constant(graph, "weights", Floats(2, (float[]){1, 10}));
  TF_Output y = Apply(graph, "Mul", "y", 2, (TF_Output[]){Apply(graph, "Sin", "sin", 1, &x), x}),
            dx;
  TF_AddGradients(graph, &y, 1, &x, 1, NULL, status, &dx);
  CHECK();
  RunAndPrint("gradient", graph, x, Floats(2, (float[]){1, 2}), dx);
  TF_AddGradientsWithPrefix(graph, "weighted", &y, 1, &x, 1, &weights, status, &dx);
  CHECK();
  printf("%.9s\n", TF_OperationName(dx.oper));
  RunAndPrint("weighted gradient", graph, x, Floats(2, (float[]){1, 2}), dx);
  TF_AddGradientsWithPrefix(graph, "weighted", &y, 1, &x, 1, NULL, status, &dx);
  PrintCode("a prefix in use");
  TF_Output apart = Placeholder(graph, "apart", TF_FLOAT);
  TF_AddGradients(graph, &y, 1, &apart, 1, NULL, status, &dx);
  PrintCode("no path");
  TF_GraphToFunction(graph, "open", 0, 1, (const TF_Operation*[]){y.oper}, 1, &x, 1, &y, NULL, NULL,
                     NULL, status);
  PrintCode("a function that lacks a node");
  TF_DeleteGraph(graph);
}

void TourFunctions(void) {
  Calls();
  Loop();
  Gradients();
}
