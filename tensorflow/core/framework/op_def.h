// The definition of an op. Type checks, Python wrappers and documentation all come from it.

#ifndef TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_
#define TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tensorflow/core/framework/attr.h"

namespace tf {

class ShapeContext;

// Checks the inputs' shapes and sets the outputs'. It runs when a node is added to a graph, where
// shapes may be partial, and again before every kernel, which therefore need not check.
using ShapeFn = void (*)(ShapeContext&);

// What an op does to the variable that is its first input.
enum class Effect { kNone, kRead, kWrite };

// An op as it is written down. Entries are separated by semicolons.
//
//   inputs, outputs  "x: T" (T is a type attr), "mask: bool", or "values: N * T" (N is an int attr)
//   attrs            "NAME: KIND" or "NAME: KIND = DEFAULT". KIND is an AttrKindName, or a set of
//                    types: "floating", "index", "numeric", "plain" or "float32|bool".
struct OpSpec {
  const char* inputs = "";
  const char* outputs = "";
  const char* attrs = "";
  ShapeFn shape = nullptr;
  Effect effect = Effect::kNone;
  const char* doc = "";
};

struct ArgDef {
  std::string name;
  DType dtype = DType::kInvalid;  // Unless it has a type attr.
  int type_attr = -1;             // An index into OpDef::attrs.
  int count_attr = -1;            // Likewise, for a list.
};

struct AttrDef {
  std::string name;
  AttrKind kind = AttrKind::kUnset;
  std::vector<DType> allowed_types;  // Empty allows all.
  AttrValue default_value;
};

struct OpDef {
  std::string name;
  std::vector<ArgDef> inputs;
  std::vector<ArgDef> outputs;
  std::vector<AttrDef> attrs;
  ShapeFn shape = nullptr;
  Effect effect = Effect::kNone;
  const char* doc = "";

  // The index of the attr; fails if there is none of that name.
  int FindAttr(std::string_view attr_name) const;
};

// Fails if `spec` is malformed.
OpDef ParseOpSpec(std::string_view name, const OpSpec& spec);

}  // namespace tf

#endif  // TENSORFLOW_CORE_FRAMEWORK_OP_DEF_H_
