// The binding: Python objects in, C calls out, and nothing else. _native.pyi describes it.
// Native objects travel as capsules, and arrays through the buffer protocol, so the module does not
// depend on NumPy's binary interface.

#include <pybind11/pybind11.h>

#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/c/internal/binding_api.h"
#include "tensorflow/python/gil.h"

namespace py = pybind11;

namespace {

PyObject* error_factory = nullptr;

// The status of one call. Check() raises its error.
class Status {
 public:
  operator TF_Status*() const { return status_.get(); }

  void Check() const {
    if (TF_GetCode(*this) == TF_OK) return;
    const py::object error = py::handle(error_factory)(static_cast<int>(TF_GetCode(*this)),
                                                       TFI_StatusCause(*this), TF_Message(*this));
    py::set_error(py::type::handle_of(error), error);
    throw py::error_already_set();
  }

 private:
  std::unique_ptr<TF_Status, void (*)(TF_Status*)> status_{TF_NewStatus(), TF_DeleteStatus};
};

// Calls a C function, with a status as its last argument.
template <typename R, typename... Params, typename... Args>
R Call(R (*function)(Params...), Args&&... args) {
  const Status status;
  if constexpr (std::is_void_v<R>) {
    function(args..., status);
    status.Check();
  } else {
    const R result = function(args..., status);
    status.Check();
    return result;
  }
}

template <typename T, void (*destroy)(T*)>
struct Capsule {
  const char* name;

  // Returns null with a Python error set, if it fails.
  PyObject* TryWrap(T* object) const {
    PyObject* capsule = PyCapsule_New(object, name, [](PyObject* self) {
      destroy(static_cast<T*>(PyCapsule_GetPointer(self, PyCapsule_GetName(self))));
    });
    if (capsule == nullptr) destroy(object);
    return capsule;
  }

  py::object Wrap(T* object) const {
    PyObject* capsule = TryWrap(object);
    if (capsule == nullptr) throw py::error_already_set();
    return py::reinterpret_steal<py::object>(capsule);
  }

  T* Unwrap(py::handle capsule) const {
    void* object = PyCapsule_GetPointer(capsule.ptr(), name);
    if (object == nullptr) throw py::error_already_set();
    return static_cast<T*>(object);
  }
};

constexpr Capsule<TFI_Value, TFI_DeleteValue> kValue{"tensorflow.Value"};
constexpr Capsule<TFI_Function, TFI_DeleteFunction> kFunction{"tensorflow.Function"};
constexpr Capsule<TFI_Tape, TFI_DeleteTape> kTape{"tensorflow.Tape"};

TFI_ValueInfo Describe(py::handle value) { return TFI_DescribeValue(kValue.Unwrap(value)); }

// Borrows the values in a Python list or tuple.
class ValueList {
 public:
  explicit ValueList(py::handle sequence, bool allow_none = false) {
    PyObject* items = sequence.ptr();
    if (!PyList_Check(items) && !PyTuple_Check(items)) throw py::type_error("expected a list");
    values_.resize(PySequence_Fast_GET_SIZE(items));
    for (size_t i = 0; i < values_.size(); ++i) {
      PyObject* item = PySequence_Fast_GET_ITEM(items, i);
      if (!allow_none || item != Py_None) values_[i] = kValue.Unwrap(item);
    }
  }

  operator TFI_Values() const { return {values_.data(), values_.size()}; }

 private:
  std::vector<const TFI_Value*> values_;
};

// Calls a C function that has a sink before its status, and returns what it delivers.
template <typename F, typename... Args>
py::list Collect(F function, Args&&... args) {
  py::list results;
  const auto put = [](void* list, TFI_Value* value) {
    PyObject* item = value != nullptr ? kValue.TryWrap(value) : Py_NewRef(Py_None);
    if (item != nullptr) PyList_Append(static_cast<PyObject*>(list), item);
    Py_XDECREF(item);
  };
  Call(function, args..., TFI_Sink{put, results.ptr()});
  if (PyErr_Occurred() != nullptr) throw py::error_already_set();
  return results;
}

class BufferView : public Py_buffer {
 public:
  BufferView(py::handle object, int flags) {
    if (PyObject_GetBuffer(object.ptr(), this, flags) != 0) throw py::error_already_set();
  }
  BufferView(const BufferView&) = delete;
  ~BufferView() { PyBuffer_Release(this); }
};

const char* Utf8(py::handle text, Py_ssize_t* size = nullptr) {
  const char* bytes = PyUnicode_AsUTF8AndSize(text.ptr(), size);
  if (bytes == nullptr) throw py::error_already_set();
  return bytes;
}

int64_t Int64(py::handle number) {
  const long long value = PyLong_AsLongLong(number.ptr());
  if (value == -1 && PyErr_Occurred() != nullptr) throw py::error_already_set();
  return value;
}

// `lists` keeps the items of a list alive.
TFI_Attr ToAttr(py::handle name, py::handle value, std::vector<std::vector<int64_t>>& lists) {
  const char* key = Utf8(name);
  PyObject* object = value.ptr();
  if (PyBool_Check(object)) return {key, TFI_Attr::TFI_BOOL, object == Py_True, 0, nullptr};
  if (PyLong_Check(object)) return {key, TFI_Attr::TFI_INT, Int64(value), 0, nullptr};
  if (PyFloat_Check(object))
    return {key, TFI_Attr::TFI_FLOAT, 0, PyFloat_AsDouble(object), nullptr};
  if (PyUnicode_Check(object)) {
    Py_ssize_t size = 0;
    const char* text = Utf8(value, &size);
    return {key, TFI_Attr::TFI_STRING, size, 0, text};
  }
  if (object == Py_None) return {key, TFI_Attr::TFI_LIST, -1, 0, nullptr};
  if (!PyTuple_Check(object)) return {key, TFI_Attr::TFI_TENSOR, 0, 0, kValue.Unwrap(value)};
  std::vector<int64_t>& items = lists.emplace_back();
  for (const py::handle item : value) items.push_back(item.is_none() ? -1 : Int64(item));
  return {key, TFI_Attr::TFI_LIST, std::ssize(items), 0, items.data()};
}

py::object Apply(py::handle op, py::handle inputs, py::handle attrs, py::handle name) {
  std::vector<TFI_Attr> converted;
  std::vector<std::vector<int64_t>> lists;
  if (!attrs.is_none()) {
    for (const auto [key, value] : attrs.cast<py::dict>()) {
      converted.push_back(ToAttr(key, value, lists));
    }
  }
  if (!name.is_none() && !PyUnicode_Check(name.ptr()))
    throw py::type_error("name must be a string");
  return Collect(TFI_Apply, Utf8(op), ValueList(inputs), converted.data(), converted.size(),
                 name.is_none() ? "" : Utf8(name));
}

py::object Constant(py::handle array, py::handle dtype) {
  const BufferView view(array, PyBUF_C_CONTIGUOUS);
  const std::vector<int64_t> dims(view.shape, view.shape + view.ndim);
  return kValue.Wrap(Call(TFI_NewConstant, static_cast<TF_DataType>(Int64(dtype)), dims.data(),
                          view.ndim, view.buf, view.len));
}

py::object CopyTo(py::handle value, py::handle array) {
  const TFI_ValueInfo info = Describe(value);
  const BufferView view(array, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  if (static_cast<size_t>(view.len) != info.byte_size) throw py::value_error("wrong array size");
  if (view.len > 0) std::memcpy(view.buf, info.data, view.len);
  return py::none();
}

py::object ShapeOf(py::handle value) {
  const TFI_ValueInfo info = Describe(value);
  if (info.rank < 0) return py::none();
  py::tuple dims(info.rank);
  for (int i = 0; i < info.rank; ++i) {
    dims[i] = info.dims[i] < 0 ? py::object(py::none()) : py::int_(info.dims[i]);
  }
  return dims;
}

py::object OpParts() {
  using Parts = std::vector<std::array<std::string, 4>>;
  Parts parts;
  const TFI_OpVisitor visit = [](void* out, const char* role, const char* name, const char* first,
                                 const char* second) {
    static_cast<Parts*>(out)->push_back({role, name, first, second});
  };
  Call(TFI_VisitOps, visit, &parts);
  py::list list;
  for (const auto& part : parts) list.append(py::make_tuple(part[0], part[1], part[2], part[3]));
  return list;
}

py::object WatchedVariables(py::handle tape) {
  size_t count = 0;
  const uint64_t* ids = TFI_WatchedVariables(kTape.Unwrap(tape), &count);
  py::list list;
  for (const uint64_t id : std::vector<uint64_t>(ids, ids + count)) list.append(py::int_(id));
  return list;
}

// Functions that differ only in their bodies share one instantiation of pybind11's templates.
template <typename... Handles>
void Define(py::module_& module, const char* name, py::object (*function)(Handles...)) {
  module.def(name, function);
}

bool Truth(py::handle flag) { return py::bool_(py::reinterpret_borrow<py::object>(flag)); }

}  // namespace

PYBIND11_MODULE(_native, m) {
  using H = py::handle;
  using Object = py::object;
  TFI_SetLongWorkHooks(ReleaseGil, ReacquireGil);

  Define(m, "version", +[]() -> Object { return py::str(TF_Version()); });
  Define(m, "op_parts", OpParts);
  Define(
      m, "set_error_factory", +[](H factory) -> Object {
        error_factory = factory.inc_ref().ptr();
        return py::none();
      });
  Define(
      m, "set_thread_budget", +[](H threads) -> Object {
        Call(TFI_SetThreadBudget, threads.cast<int>());
        return py::none();
      });
  Define(
      m, "requested_thread_budget",
      +[]() -> Object { return py::int_(TFI_RequestedThreadBudget()); });

  Define(m, "constant", Constant);
  Define(
      m, "variable", +[](H initial, H trainable) {
        return kValue.Wrap(Call(TFI_NewVariable, kValue.Unwrap(initial), Truth(trainable)));
      });
  Define(
      m, "evaluate",
      +[](H value) { return kValue.Wrap(Call(TFI_Evaluate, kValue.Unwrap(value))); });
  Define(m, "value_id", +[](H value) -> Object { return py::int_(Describe(value).id); });
  Define(m, "dtype", +[](H value) -> Object { return py::int_(int{Describe(value).dtype}); });
  Define(m, "is_symbolic", +[](H value) -> Object { return py::bool_(Describe(value).symbolic); });
  Define(m, "has_data", +[](H value) -> Object { return py::bool_(Describe(value).has_data); });
  Define(m, "shape", ShapeOf);
  Define(m, "copy_to", CopyTo);
  Define(m, "apply", Apply);

  Define(m, "is_tracing", +[]() -> Object { return py::bool_(TFI_IsTracing()); });
  Define(
      m, "push_trace", +[]() -> Object {
        Call(TFI_PushTrace);
        return py::none();
      });
  Define(
      m, "pop_trace", +[]() -> Object {
        Call(TFI_PopTrace);
        return py::none();
      });
  Define(
      m, "add_argument",
      +[](H like) { return kValue.Wrap(Call(TFI_AddArgument, kValue.Unwrap(like))); });
  Define(
      m, "function",
      +[](H results) { return kFunction.Wrap(Call(TFI_NewFunction, ValueList(results))); });
  Define(
      m, "call", +[](H function, H arguments) -> Object {
        return Collect(TFI_CallFunction, kFunction.Unwrap(function), ValueList(arguments));
      });

  Define(
      m, "tape", +[](H persistent, H watch_trainable) {
        return kTape.Wrap(Call(TFI_NewTape, Truth(persistent), Truth(watch_trainable)));
      });
  Define(
      m, "set_recording", +[](H tape, H recording) -> Object {
        Call(TFI_SetRecording, kTape.Unwrap(tape), Truth(recording));
        return py::none();
      });
  Define(
      m, "watch", +[](H tape, H value) -> Object {
        Call(TFI_Watch, kTape.Unwrap(tape), kValue.Unwrap(value));
        return py::none();
      });
  Define(m, "watched_variables", WatchedVariables);
  Define(
      m, "gradient", +[](H tape, H targets, H sources, H seeds) -> Object {
        return Collect(TFI_Gradient, kTape.Unwrap(tape), ValueList(targets), ValueList(sources),
                       ValueList(seeds, /*allow_none=*/true));
      });
}
