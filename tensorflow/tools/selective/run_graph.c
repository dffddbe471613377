/* Usage: run_graph MODEL NUMBER...
 * MODEL is a GraphDef whose name ends in .pb, or the folder of a SavedModel.
 * Feeds the numbers to the node "input" as one example, and prints those of the node "logits".
 * With a single - in their place, it reads them from the standard input. */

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

/* A batch of one. If the model leaves an example's shape open, it is a row of `count` numbers. */
static TF_Tensor* NewExample(TF_Graph* graph, TF_Output input, int64_t count, TF_Status* status) {
  enum { kMostAxes = 8 };
  int64_t dims[kMostAxes] = {1, count}, size = 1;
  int rank = TF_GraphGetTensorNumDims(graph, input, status);
  if (rank > 2 && rank <= kMostAxes) {
    TF_GraphGetTensorShape(graph, input, dims, rank, status);
  } else {
    rank = 2;
  }
  Check(status);
  dims[0] = 1;
  for (int i = 0; i < rank; ++i) size *= dims[i];
  Require(size == count, "the model takes another count of numbers");
  return TF_AllocateTensor(TF_FLOAT, dims, rank, count * sizeof(float));
}

/* Returns how many there are. The caller must free them. */
static int64_t ReadNumbers(int count, char** words, float** numbers) {
  const int from_input = count == 1 && strcmp(words[0], "-") == 0;
  int64_t size = 0, room = 0;
  float number = 0;
  *numbers = NULL;
  while (from_input ? scanf("%f", &number) == 1 : size < count) {
    if (size == room) *numbers = realloc(*numbers, (room = 2 * room + 16) * sizeof(float));
    Require(*numbers != NULL, "out of memory");
    (*numbers)[size] = from_input ? number : strtof(words[size], NULL);
    ++size;
  }
  Require(size > 0, "there are no numbers");
  return size;
}

int main(int argc, char** argv) {
  Require(argc > 2, "usage: run_graph MODEL NUMBER...");
  TF_Status* status = TF_NewStatus();
  TF_Graph* graph = TF_NewGraph();
  TF_Session* session = Load(argv[1], graph, status);
  const TF_Output input = {TF_GraphOperationByName(graph, "input"), 0};
  const TF_Output output = {TF_GraphOperationByName(graph, "logits"), 0};
  Require(input.oper != NULL && output.oper != NULL, "the model lacks 'input' or 'logits'");

  float* numbers;
  const int64_t count = ReadNumbers(argc - 2, argv + 2, &numbers);
  TF_Tensor* example = NewExample(graph, input, count, status);
  memcpy(TF_TensorData(example), numbers, count * sizeof(float));
  free(numbers);

  TF_Tensor* logits = NULL;
  TF_SessionRun(session, NULL, &input, &example, 1, &output, &logits, 1, NULL, 0, NULL, status);
  Check(status);
  Require(TF_TensorType(logits) == TF_FLOAT, "'logits' is not float32");
  for (size_t i = 0; i < TF_TensorByteSize(logits) / sizeof(float); ++i) {
    printf("%.9g\n", ((float*)TF_TensorData(logits))[i]);
  }

  TF_DeleteTensor(logits);
  TF_DeleteTensor(example);
  TF_DeleteSession(session, status);
  TF_DeleteGraph(graph);
  TF_DeleteStatus(status);
  return 0;
}
