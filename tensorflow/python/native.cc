// The binding: Python objects in, C calls out, and nothing else. _native.pyi describes it.
// Native objects travel as capsules, and arrays through the buffer protocol, so the module does not
// depend on NumPy's binary interface.

#include <pybind11/pybind11.h>

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "tensorflow/c/internal/binding_api.h"
#include "tensorflow/python/gil.h"

namespace py = pybind11;

namespace {

PyObject* error_factory = nullptr;

// Takes over the result of a function of Python's C API.
py::object Own(PyObject* result) {
  if (result == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::object>(result);
}

// The status of one call. Check() raises its error.
class Status {
 public:
  operator TF_Status*() const { return status_.get(); }

  void Check() const {
    if (TF_GetCode(*this) == TF_OK) return;
    auto error =
        py::reinterpret_borrow<py::object>(static_cast<PyObject*>(TFI_StatusOrigin(*this)));
    if (!error) {
      const char* message = TF_Message(*this);
      error = py::handle(error_factory)(
          static_cast<int>(TF_GetCode(*this)), TFI_StatusCause(*this),
          Own(PyUnicode_DecodeUTF8(message, std::strlen(message), "backslashreplace")));
    }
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

  py::object Wrap(T* object) const { return Own(TryWrap(object)); }

  T* Unwrap(py::handle capsule) const {
    void* object = PyCapsule_GetPointer(capsule.ptr(), name);
    if (object == nullptr) throw py::error_already_set();
    return static_cast<T*>(object);
  }
};

constexpr Capsule<TFI_Value, TFI_DeleteValue> kValue{"tensorflow.Value"};
constexpr Capsule<TFI_Datum, TFI_DeleteDatum> kObject{"tensorflow.Object"};

TFI_ValueInfo Describe(py::handle value) { return TFI_DescribeValue(kValue.Unwrap(value)); }

// Borrows the values in a Python list or tuple.
class ValueList {
 public:
  explicit ValueList(py::handle sequence) {
    PyObject* items = sequence.ptr();
    if (!PyList_Check(items) && !PyTuple_Check(items)) throw py::type_error("expected a list");
    values_.resize(PySequence_Fast_GET_SIZE(items));
    for (size_t i = 0; i < values_.size(); ++i) {
      values_[i] = kValue.Unwrap(PySequence_Fast_GET_ITEM(items, i));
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

struct DatumDeleter {
  void operator()(TFI_Datum* datum) const { TFI_DeleteDatum(datum); }
};
using OwnedDatum = std::unique_ptr<TFI_Datum, DatumDeleter>;

OwnedDatum ToDatum(py::handle object);

py::object ToPython(const TFI_Datum* datum) {
  const TFI_DatumView view = TFI_ViewDatum(datum);
  const char* text = static_cast<const char*>(view.pointer);
  switch (view.kind) {
    case TFI_NONE:
      break;
    case TFI_BOOL:
      return py::bool_(view.number != 0);
    case TFI_INT:
      return py::int_(view.number);
    case TFI_FLOAT:
      return py::float_(view.real);
    case TFI_TEXT:
      return Own(PyUnicode_DecodeUTF8(text, view.number, "backslashreplace"));
    case TFI_BYTES:
      return py::bytes(text, view.number);
    case TFI_LIST:
    case TFI_TUPLE: {
      py::list items(view.number);
      for (int64_t i = 0; i < view.number; ++i) items[i] = ToPython(TFI_DatumItem(datum, i));
      if (view.kind == TFI_TUPLE) return py::tuple(items);
      return items;
    }
    case TFI_VALUE:
      return kValue.Wrap(Call(TFI_DatumToValue, datum));
    case TFI_OBJECT:
      return kObject.Wrap(Call(TFI_NewDatum, view));
    case TFI_HOST:
      return py::reinterpret_borrow<py::object>(
          static_cast<PyObject*>(static_cast<const TFI_HostObject*>(view.pointer)->self));
  }
  return py::none();
}

// Sets `status` from an exception, with its code if it is an OpError.
TFI_Datum* Report(const py::error_already_set& error, TF_Status* status) {
  const py::object code = py::getattr(error.value(), "error_code", py::none());
  const long number = PyLong_CheckExact(code.ptr()) ? PyLong_AsLong(code.ptr()) : 0;
  PyErr_Clear();
  const bool is_code = number > TF_OK && number <= TF_UNAUTHENTICATED;
  const TF_Code otherwise = error.matches(PyExc_Exception) ? TF_UNKNOWN : TF_CANCELLED;  // Ctrl-C.
  TF_SetStatus(status, is_code ? static_cast<TF_Code>(number) : otherwise, error.what());
  return ToDatum(error.value()).release();
}

TFI_Datum* CallHost(void* self, const TFI_Datum* arguments, TF_Status* status) {
  TFI_Datum* result = nullptr;
  auto body = [&] {
    try {
      try {
        const py::tuple items(ToPython(arguments));
        result =
            ToDatum(Own(PyObject_CallObject(static_cast<PyObject*>(self), items.ptr()))).release();
      } catch (const py::error_already_set& error) {
        result = Report(error, status);
      }
    } catch (const std::exception& error) {
      TF_SetStatus(status, TF_INTERNAL, error.what());
    }
  };
  if (!WithGil([](void* f) { (*static_cast<decltype(body)*>(f))(); }, &body)) {
    TF_SetStatus(status, TF_CANCELLED, "Python is shutting down");
  }
  return result;
}

void ReleaseHost(void* self) {
  WithGil([](void* object) { Py_DECREF(static_cast<PyObject*>(object)); }, self);
}

OwnedDatum NewDatum(const TFI_DatumView& view) { return OwnedDatum(Call(TFI_NewDatum, view)); }

OwnedDatum ToList(PyObject* const* items, Py_ssize_t count) {
  if (Py_EnterRecursiveCall(" while converting a list") != 0) throw py::error_already_set();
  const std::unique_ptr<PyObject, void (*)(PyObject*)> leave(
      Py_None, [](PyObject*) { Py_LeaveRecursiveCall(); });
  std::vector<OwnedDatum> owned;
  std::vector<TFI_Datum*> pointers;
  for (Py_ssize_t i = 0; i < count; ++i)
    pointers.push_back(owned.emplace_back(ToDatum(items[i])).get());
  return NewDatum({TFI_LIST, count, 0, pointers.data()});
}

OwnedDatum ToDatum(py::handle handle) {
  PyObject* object = handle.ptr();
  if (PyCapsule_IsValid(object, kValue.name))
    return NewDatum({TFI_VALUE, 0, 0, kValue.Unwrap(handle)});
  if (PyCapsule_IsValid(object, kObject.name))
    return NewDatum({TFI_OBJECT, 0, 0, kObject.Unwrap(handle)});
  if (object == Py_None) return NewDatum({TFI_NONE});
  if (PyBool_Check(object)) return NewDatum({TFI_BOOL, object == Py_True});
  if (PyLong_Check(object)) return NewDatum({TFI_INT, Int64(handle)});
  if (PyFloat_Check(object)) return NewDatum({TFI_FLOAT, 0, PyFloat_AsDouble(object)});
  if (PyBytes_Check(object))
    return NewDatum({TFI_BYTES, PyBytes_GET_SIZE(object), 0, PyBytes_AS_STRING(object)});
  if (PyUnicode_Check(object)) {
    Py_ssize_t size = 0;
    const char* text = Utf8(handle, &size);
    return NewDatum({TFI_TEXT, size, 0, text});
  }
  if (PyList_Check(object) || PyTuple_Check(object)) {
    return ToList(PySequence_Fast_ITEMS(object), PySequence_Fast_GET_SIZE(object));
  }
  const TFI_HostObject host{Py_NewRef(object), CallHost, ReleaseHost};
  return NewDatum({TFI_HOST, 0, 0, &host});
}

py::object Invoke(py::handle command, const py::args& arguments) {
  return ToPython(OwnedDatum(Call(TFI_Invoke, Utf8(command), ToDatum(arguments).get())).get());
}

py::object Apply(py::handle op, py::handle inputs, py::handle attrs, py::handle name) {
  OwnedDatum converted;
  if (!attrs.is_none()) {
    std::vector<PyObject*> items;
    for (const auto [key, value] : attrs.cast<py::dict>())
      items.insert(items.end(), {key.ptr(), value.ptr()});
    converted = ToList(items.data(), std::ssize(items));
  }
  if (!name.is_none() && !PyUnicode_Check(name.ptr()))
    throw py::type_error("name must be a string");
  return Collect(TFI_Apply, Utf8(op), ValueList(inputs), converted.get(),
                 name.is_none() ? "" : Utf8(name));
}

py::object Constant(py::handle array, py::handle dtype) {
  const BufferView view(array, PyBUF_C_CONTIGUOUS);
  const std::vector<int64_t> dims(view.shape, view.shape + view.ndim);
  return kValue.Wrap(Call(TFI_NewConstant, static_cast<TF_DataType>(Int64(dtype)), dims.data(),
                          view.ndim, view.buf, view.len));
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

// Functions that differ only in their bodies share one instantiation of pybind11's templates.
template <typename... Handles>
void Define(py::module_& module, const char* name, py::object (*function)(Handles...)) {
  module.def(name, function);
}

}  // namespace

PYBIND11_MODULE(_native, m) {
  using H = py::handle;
  using Object = py::object;
  TFI_SetLongWorkHooks(ReleaseGil, ReacquireGil);

  Define(m, "version", +[]() -> Object { return py::str(TF_Version()); });
  m.def("invoke", Invoke);
  Define(
      m, "set_error_factory", +[](H factory) -> Object {
        error_factory = factory.inc_ref().ptr();
        return py::none();
      });

  Define(m, "constant", Constant);
  Define(m, "value_id", +[](H value) -> Object { return py::int_(Describe(value).id); });
  Define(m, "dtype", +[](H value) -> Object { return py::int_(int{Describe(value).dtype}); });
  Define(m, "is_symbolic", +[](H value) -> Object { return py::bool_(Describe(value).symbolic); });
  Define(m, "has_data", +[](H value) -> Object { return py::bool_(Describe(value).has_data); });
  Define(m, "shape", ShapeOf);
  Define(m, "apply", Apply);

  Define(m, "is_tracing", +[]() -> Object { return py::bool_(TFI_IsTracing()); });
}
