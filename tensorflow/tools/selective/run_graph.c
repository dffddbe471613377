/* Usage: run_graph MODEL NUMBER...
 * MODEL is a GraphDef whose name ends in .pb, or the folder of a SavedModel.
 * Feeds the numbers to the node "input" as one row, and prints those of the node "logits". */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"

static void Require(int condition, const char* message) {
  if (condition) return;
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

static void Check(TF_Status* status) { Require(TF_GetCode(status) == TF_OK, TF_Message(status)); }

static void Import(const char* path, TF_Graph* graph, TF_Status* status) {
  FILE* file = fopen(path, "rb");
  Require(file != NULL && fseek(file, 0, SEEK_END) == 0, "cannot open the model");
  const size_t size = ftell(file);
  char* bytes = malloc(size);
  rewind(file);
  Require(bytes != NULL && fread(bytes, 1, size, file) == size, "cannot read the model");
  fclose(file);

  const TF_Buffer graph_def = {bytes, size, NULL};
  TF_ImportGraphDefOptions* options = TF_NewImportGraphDefOptions();
  TF_GraphImportGraphDef(graph, &graph_def, options, status);
  Check(status);
  TF_DeleteImportGraphDefOptions(options);
  free(bytes);
}

static TF_Session* Load(const char* path, TF_Graph* graph, TF_Status* status) {
  const char* ending = strrchr(path, '.');
  const char* tag = "serve";
  TF_SessionOptions* options = TF_NewSessionOptions();
  TF_Session* session;
  if (ending != NULL && strcmp(ending, ".pb") == 0) {
    Import(path, graph, status);
    session = TF_NewSession(graph, options, status);
  } else {
    session = TF_LoadSessionFromSavedModel(options, NULL, path, &tag, 1, graph, NULL, status);
  }
  Check(status);
  TF_DeleteSessionOptions(options);
  return session;
}

int main(int argc, char** argv) {
  Require(argc > 2, "usage: run_graph MODEL NUMBER...");
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_Session* session = Load(argv[1], graph, status);
  const TF_Output input = {TF_GraphOperationByName(graph, "input"), 0};
  const TF_Output output = {TF_GraphOperationByName(graph, "logits"), 0};
  Require(input.oper != NULL && output.oper != NULL, "the model lacks 'input' or 'logits'");

  const int64_t dims[] = {1, argc - 2};
  TF_Tensor* row = TF_AllocateTensor(TF_FLOAT, dims, 2, dims[1] * sizeof(float));
  for (int i = 2; i < argc; ++i) ((float*)TF_TensorData(row))[i - 2] = strtof(argv[i], NULL);

  TF_Tensor* logits = NULL;
  TF_SessionRun(session, NULL, &input, &row, 1, &output, &logits, 1, NULL, 0, NULL, status);
  Check(status);
  Require(TF_TensorType(logits) == TF_FLOAT, "'logits' is not float32");
  for (size_t i = 0; i < TF_TensorByteSize(logits) / sizeof(float); ++i) {
    printf("%.9g\n", ((float*)TF_TensorData(logits))[i]);
  }

  TF_DeleteTensor(logits);
  TF_DeleteTensor(row);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
