// A tour of the C API, which prints the same with this library and with TensorFlow's.

#ifndef TENSORFLOW_C_TOUR_TOUR_H_
#define TENSORFLOW_C_TOUR_TOUR_H_

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tensorflow/c/c_api.h"
#include "tensorflow/c/eager/c_api.h"

extern TF_Status* status;

// Ends the program if the last call failed.
#define CHECK() Check(__FILE__, __LINE__)
void Check(const char* file, int line);
// Prints the code of the last call, which is meant to fail.
void PrintCode(const char* label);
// These two delete the tensor.
void PrintTensor(const char* label, TF_Tensor* tensor);
TF_Output Constant(TF_Graph* graph, const char* name, TF_Tensor* value);

// A scalar if `count` is 0, and otherwise a vector.
TF_Tensor* NewTensor(TF_DataType type, int count, const void* values);
TF_Tensor* Floats(int count, const float* values);

TF_Output Finish(TF_OperationDescription* desc);
TF_Output Placeholder(TF_Graph* graph, const char* name, TF_DataType type);
TF_Output Apply(TF_Graph* graph, const char* op, const char* name, int count,
                const TF_Output* inputs);
// Prints `fetch`, given the value of `feed`, which it deletes.
void RunAndPrint(const char* label, TF_Graph* graph, TF_Output feed, TF_Tensor* value,
                 TF_Output fetch);
// x * x + x
TF_Function* NewPolynomial(void);

void TourValues(void);
void TourGraphs(void);
void TourFunctions(void);
void TourEager(void);

#endif  // TENSORFLOW_C_TOUR_TOUR_H_
