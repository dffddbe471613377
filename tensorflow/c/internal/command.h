// The binding's general way into the runtime: commands, which are typed functions. A feature adds
// commands, and the binding, which is compiled for each Python, stays as it is.
//
//   TFI_COMMAND(watch, "tape, value", [](Tape& tape, const Value& value) { tape.Watch(value); });
//
// Python calls it as `commands.watch(tape, value)`. wire.h lists the types that it may take and
// return, and python/commands.pyi is generated from those, so that mypy checks each call. A command
// runs with the interpreter's lock, unless it opens a LongWork or Waiting scope.

#ifndef TENSORFLOW_C_INTERNAL_COMMAND_H_
#define TENSORFLOW_C_INTERNAL_COMMAND_H_

#include <cstddef>
#include <initializer_list>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "tensorflow/c/internal/wire.h"

namespace tf {

struct Command {
  using AnyFunction = void (*)();

  const char* parameters;  // Their names, with ", " between them.
  AnyFunction function;
  Datum (*call)(AnyFunction function, const Datum::List& arguments);
  // In Python's terms: the result's type, and then each parameter's.
  std::vector<TypeName> types;
};

void AddCommand(const char* name, const char* parameters, Command::AnyFunction function,
                decltype(Command::call) call, std::initializer_list<TypeName> types);

// Fails if there is no such command, or if the list of arguments does not fit it.
Datum RunCommand(const char* name, const Datum& arguments);

template <typename Result, typename... Parameters>
Datum CallTyped(Command::AnyFunction erased, const Datum::List& arguments) {
  const auto function = reinterpret_cast<Result (*)(Parameters...)>(erased);
  return [&]<size_t... i>(std::index_sequence<i...>) -> Datum {
    if constexpr (std::is_void_v<Result>) {
      function(WireOf<Parameters>::From(arguments[i])...);
      return {};
    } else {
      return WireOf<Result>::To(function(WireOf<Parameters>::From(arguments[i])...));
    }
  }(std::index_sequence_for<Parameters...>());
}

template <typename Result, typename... Parameters>
void RegisterCommand(const char* name, const char* parameters, Result (*function)(Parameters...)) {
  AddCommand(name, parameters, reinterpret_cast<Command::AnyFunction>(function),
             CallTyped<Result, Parameters...>, {WireOf<Result>::Name, WireOf<Parameters>::Name...});
}

}  // namespace tf

// The last argument is a function, or a lambda that captures nothing.
#define TFI_COMMAND(name, parameters, ...)           \
  TF_INTERNAL_AT_LOAD(command, name, command_##name, \
                      ::tf::RegisterCommand(#name, parameters, +__VA_ARGS__))

#endif  // TENSORFLOW_C_INTERNAL_COMMAND_H_
