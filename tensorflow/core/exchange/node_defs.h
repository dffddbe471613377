// Reading and making NodeDefs.

#ifndef TENSORFLOW_CORE_EXCHANGE_NODE_DEFS_H_
#define TENSORFLOW_CORE_EXCHANGE_NODE_DEFS_H_

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tensorflow/core/exchange/values.h"

struct tensorflow_NodeDef;

namespace tf {

using NodeDef = tensorflow_NodeDef;
using NodeDefs = std::span<const NodeDef* const>;

// The name of a node in a GraphDef, and one of its outputs or kControlIndex.
using OutputName = std::pair<std::string, int>;
inline constexpr int kControlIndex = -1;

std::string_view NameOf(const NodeDef* def);
std::string_view OpOf(const NodeDef* def);
// Null if the node has no such attr.
const tensorflow_AttrValue* AttrOf(const NodeDef* def, std::string_view name);

// The node of "node:1" or "^node".
std::string_view NodeOf(std::string_view input);
// Fails unless `digits`, which are a part of `input`, are a number.
int ParseIndex(std::string_view digits, std::string_view input);
// These two are for the inputs of a graph's nodes. A function spells them in another way.
std::vector<OutputName> InputsOf(const NodeDef* def);
std::string Spell(const OutputName& output);

// Each node's position. Fails if two have one name.
std::map<std::string_view, int> PositionsOf(NodeDefs defs);

// These copy the text that they are given into the arena. A null value sets nothing.
NodeDef* NewNodeDef(std::string_view name, std::string_view op,
                    const std::vector<OutputName>& inputs, Arena& arena);
void SetAttr(NodeDef* def, std::string_view name, const tensorflow_AttrValue* value, Arena& arena);
void SetAttr(NodeDef* def, std::string_view name, const AttrValue& value, Arena& arena);

}  // namespace tf

#endif  // TENSORFLOW_CORE_EXCHANGE_NODE_DEFS_H_
