#include "tensorflow/core/exchange/node_defs.h"

#include <charconv>

#include "tensorflow/core/platform/error.h"
#include "tensorflow/core/protos/framework/attr_value.upb.h"
#include "tensorflow/core/protos/framework/node_def.upb.h"

namespace tf {

std::string_view NameOf(const NodeDef* def) { return View(tensorflow_NodeDef_name(def)); }

std::string_view OpOf(const NodeDef* def) { return View(tensorflow_NodeDef_op(def)); }

const tensorflow_AttrValue* AttrOf(const NodeDef* def, std::string_view name) {
  tensorflow_AttrValue* found = nullptr;
  return tensorflow_NodeDef_attr_get(def, Borrow(name), &found) ? found : nullptr;
}

std::string_view NodeOf(std::string_view input) {
  input.remove_prefix(input.starts_with('^'));
  return input.substr(0, input.find(':'));
}

int ParseIndex(std::string_view digits, std::string_view input) {
  int index = -1;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), index);
  Require(index >= 0 && end == digits.data() + digits.size(), "input '", input, "' is malformed");
  return index;
}

std::vector<OutputName> InputsOf(const NodeDef* def) {
  std::vector<OutputName> inputs;
  for (const upb_StringView item : Items(tensorflow_NodeDef_input, def)) {
    const std::string_view input = View(item), node = NodeOf(input);
    int index = 0;
    if (input.starts_with('^')) {
      index = kControlIndex;
    } else if (node.size() < input.size()) {
      index = ParseIndex(input.substr(node.size() + 1), input);
    }
    inputs.emplace_back(node, index);
  }
  return inputs;
}

std::string Spell(const OutputName& output) {
  const auto& [node, index] = output;
  return index == kControlIndex ? Join({"^", node}) : Join({node, ":", index});
}

std::map<std::string_view, int> PositionsOf(NodeDefs defs) {
  std::map<std::string_view, int> positions;
  for (const NodeDef* def : defs) {
    Require(positions.emplace(NameOf(def), positions.size()).second, "Node '", NameOf(def),
            "' is not unique");
  }
  return positions;
}

NodeDef* NewNodeDef(std::string_view name, std::string_view op,
                    const std::vector<OutputName>& inputs, Arena& arena) {
  NodeDef* def = Checked(tensorflow_NodeDef_new(arena));
  tensorflow_NodeDef_set_name(def, arena.Copy(name));
  tensorflow_NodeDef_set_op(def, arena.Copy(op));
  for (const OutputName& input : inputs)
    Checked(tensorflow_NodeDef_add_input(def, arena.Copy(Spell(input)), arena));
  return def;
}

void SetAttr(NodeDef* def, std::string_view name, const tensorflow_AttrValue* value, Arena& arena) {
  if (value == nullptr) return;
  auto* shared = const_cast<tensorflow_AttrValue*>(value);
  Checked(tensorflow_NodeDef_attr_set(def, arena.Copy(name), shared, arena));
}

void SetAttr(NodeDef* def, std::string_view name, const AttrValue& value, Arena& arena) {
  const std::string_view bytes = View(arena.Copy(SerializeAttr(value)));
  SetAttr(def, name, TF_PARSE(AttrValue, bytes, arena), arena);
}

}  // namespace tf
