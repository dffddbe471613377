#include <pybind11/pybind11.h>

extern "C" int tiny_add(int a, int b);

PYBIND11_MODULE(_core, m) { m.def("add", &tiny_add); }
