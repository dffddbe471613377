#include "tensorflow/c/internal/command.h"

#include <string_view>
#include <unordered_map>

#include "tensorflow/core/framework/selection.h"

namespace tf {
namespace {

std::unordered_map<std::string_view, Command>& Commands() {
  static auto* commands = new std::unordered_map<std::string_view, Command>;
  return *commands;
}

const Command& FindCommand(std::string_view name) {
  const auto found = Commands().find(name);
  if (found == Commands().end())
    Fail(Code::kNotFound, "this library has no command '", name, "'", SelectionHint());
  return found->second;
}

TFI_COMMAND(command_names, "", [] {
  std::vector<std::string> names;
  for (const auto& [name, command] : Commands()) names.emplace_back(name);
  return names;
});

// The names of its parameters, their types, and the result's type.
TFI_COMMAND(describe_command, "name", [](const std::string& name) {
  const Command& command = FindCommand(name);
  std::vector<std::string> types;
  for (size_t i = 1; i < command.types.size(); ++i)
    types.push_back(command.types[i](Role::kParameter));
  return std::tuple(std::string(command.parameters), types, command.types[0](Role::kResult));
});

}  // namespace

void AddCommand(const char* name, const char* parameters, Command::AnyFunction function,
                decltype(Command::call) call, std::initializer_list<TypeName> types) {
  const bool is_new = Commands().emplace(name, Command{parameters, function, call, types}).second;
  Require(is_new, "command ", name, " is defined twice");
}

Datum RunCommand(const char* name, const Datum& arguments) {
  const Command& command = FindCommand(name);
  const Datum::List& given = arguments.AsList();
  if (given.size() + 1 != command.types.size()) {
    Throw(Code::kInvalidArgument, Cause::kType,
          {name, " takes (", command.parameters, "), but got ", given.size(), " arguments"});
  }
  return command.call(command.function, given);
}

}  // namespace tf
