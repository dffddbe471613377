"""Tensors, their operators, and the conversion of other values to them."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from tensorflow.python import _native, commands
from tensorflow.python.framework import arrays, dtypes, errors, values
from tensorflow.python.framework.dtypes import DType
from tensorflow.python.framework.host import HostMembers
from tensorflow.python.framework.overloads import NotDense, Ragged
from tensorflow.python.framework.symbolic import SymbolicMembers, in_plain_graph
from tensorflow.python.framework.tensor_shape import TensorShape

if TYPE_CHECKING:
    from numpy.typing import NDArray

_Operator = Callable[["TensorLike", Any], "Tensor"]


def _operators(op: str, name: str | None = None) -> tuple[_Operator, _Operator]:
    def forward(x: TensorLike, y: Any) -> Tensor:
        if isinstance(x, Tensor) and isinstance(y, Tensor):
            return Tensor(_native.apply(op, (x._handle, y._handle), None, name)[0])
        return binary(op, x, y, name)

    return forward, lambda y, x: binary(op, x, y, name)


def _bitwise(on_bools: str, on_integers: str) -> _Operator:
    return lambda x, y: binary(on_integers if x.dtype.is_integer else on_bools, x, y)


class TensorLike(HostMembers):
    """What tensors and variables share: Python's operators, and conversions to NumPy."""

    __slots__ = ("__weakref__",)
    __array_priority__ = 100  # Makes `array + tensor` a tensor.
    _handle: _native.Value
    # A subscript is made of several ops, which build on this module. So ops/indexing.py sets it.
    _subscript: ClassVar[Callable[[Tensor, object], Tensor]]

    def _as_tensor(self) -> Tensor:
        raise NotImplementedError

    @property
    def dtype(self) -> DType:
        raise NotImplementedError

    @property
    def shape(self) -> TensorShape:
        raise NotImplementedError

    def get_shape(self) -> TensorShape:
        return self.shape

    def __tf_tensor__(self, dtype: Any = None, name: str | None = None) -> Tensor:
        return convert_to_tensor(self, dtype)

    def ref(self) -> Reference:
        """Returns a stand-in that can be a dictionary's key."""
        return Reference(self)

    def __iter__(self) -> Iterator[Tensor]:
        tensor = self._as_tensor()
        if _native.is_tracing():
            raise errors.OperatorNotAllowedInGraphError(
                f"Python cannot iterate over {tensor!r} while a graph is built. Use tf.unstack "
                "for its rows, or a `for` statement in a function that AutoGraph converts."
            )
        parts = _native.apply("Unpack", (tensor._handle,), {"num": len(tensor)}, None)
        return map(Tensor, parts)

    def __getitem__(self, key: object) -> Tensor:
        return TensorLike._subscript(self._as_tensor(), key)

    def __add__(self, other: Any) -> Tensor:
        return add(self, other, "add")

    def __radd__(self, other: Any) -> Tensor:
        return add(other, self, "add")

    __sub__, __rsub__ = _operators("Sub", "sub")
    __mul__, __rmul__ = _operators("Mul", "mul")
    __floordiv__, __rfloordiv__ = _operators("FloorDiv", "floordiv")
    __mod__, __rmod__ = _operators("FloorMod", "mod")
    __pow__, __rpow__ = _operators("Pow", "pow")
    __lt__, _ = _operators("Less")
    __le__, _ = _operators("LessEqual")
    __gt__, _ = _operators("Greater")
    __ge__, _ = _operators("GreaterEqual")
    del _
    __and__ = __rand__ = _bitwise("LogicalAnd", "BitwiseAnd")
    __or__ = __ror__ = _bitwise("LogicalOr", "BitwiseOr")

    def __xor__(self, other: Any) -> Tensor:
        if self.dtype.is_bool:
            return binary("NotEqual", self, other)
        return binary("BitwiseXor", self, other)

    __rxor__ = __xor__

    def __invert__(self) -> Tensor:
        return apply("LogicalNot" if self.dtype.is_bool else "Invert", self._as_tensor())

    def __neg__(self) -> Tensor:
        return apply("Neg", self._as_tensor())

    def __abs__(self) -> Tensor:
        if self.dtype.is_complex:
            return apply("ComplexAbs", self._as_tensor(), Tout=self.dtype.real_dtype._number)
        return apply("Abs", self._as_tensor())

    def __truediv__(self, other: Any) -> Tensor:
        return true_divide(self, other, "truediv")

    def __rtruediv__(self, other: Any) -> Tensor:
        return true_divide(other, self, "truediv")

    def __matmul__(self, other: Any) -> Tensor:
        return matrix_product(self, other, name="matmul")

    def __rmatmul__(self, other: Any) -> Tensor:
        return matrix_product(other, self, name="matmul")

    def __eq__(self, other: object) -> Any:
        if in_plain_graph(self._handle):
            return isinstance(other, TensorLike) and self._id() == other._id()
        return other is not None and _compare("Equal", self, other)

    def __ne__(self, other: object) -> Any:
        if in_plain_graph(self._handle):
            return not self == other
        return other is None or _compare("NotEqual", self, other)

    def _id(self) -> int:
        return _native.value_id(self._handle)

    def __hash__(self) -> int:
        if in_plain_graph(self._handle):
            return self._id()
        raise TypeError("Tensors and variables are unhashable. Use their ref() as the key.")


class Reference:
    """Stands for a tensor or variable by its identity. `deref()` returns it."""

    def __init__(self, target: TensorLike) -> None:
        self._target = target

    def deref(self) -> TensorLike:
        return self._target

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Reference) and other._target is self._target

    def __hash__(self) -> int:
        return id(self._target)


class Tensor(TensorLike, SymbolicMembers):
    """An immutable array. Inside `tf.function` it is symbolic: it has a shape, but no value yet.

    >>> x = tf.constant([[1.0, 2.0]])
    >>> x * 2 + 1
    <tf.Tensor: shape=(1, 2), dtype=float32, numpy=array([[3., 5.]], dtype=float32)>
    """

    __slots__ = ("__dict__", "_handle")  # Keras notes masks and logits on tensors.
    _is_variable = False

    def __new__(cls, handle: _native.Value) -> Tensor:
        tensor = object.__new__(SymbolicTensor if _native.is_symbolic(handle) else EagerTensor)
        tensor._handle = handle
        return tensor

    def _as_tensor(self) -> Tensor:
        return self

    @property
    def dtype(self) -> DType:
        return dtypes.BY_NUMBER[_native.dtype(self._handle)]

    @property
    def shape(self) -> TensorShape:
        return TensorShape(_native.shape(self._handle))

    @property
    def device(self) -> str:
        """The full name of the device that holds it. If it is symbolic, what was asked for."""
        return commands.device_of(self._handle)

    @property
    def ndim(self) -> int | None:
        dims = _native.shape(self._handle)
        return None if dims is None else len(dims)

    def __len__(self) -> int:
        dims = _native.shape(self._handle)
        if not dims or dims[0] is None:
            raise TypeError(f"A tensor of shape {self.shape} has no known length.")
        return dims[0]

    def __reduce__(self) -> tuple[Any, ...]:
        return convert_to_tensor, (self.numpy(),)

    def _shown(self) -> NDArray[Any] | None:
        return None if _native.is_symbolic(self._handle) else static_value(self)

    def __repr__(self) -> str:
        if _native.is_symbolic(self._handle):
            return f"<tf.Tensor '{self.name}' shape={self.shape} dtype={self.dtype.name}>"
        array = self._shown()
        value = "" if array is None else f", numpy={format_array(array)}"
        return f"<tf.Tensor: shape={self.shape}, dtype={self.dtype.name}{value}>"

    def __str__(self) -> str:
        if _native.is_symbolic(self._handle):
            shape = "" if self.shape.rank is None else f", shape={self.shape}"
            return f'Tensor("{self.name}"{shape}, dtype={self.dtype.name})'
        if (array := self._shown()) is None:
            return repr(self)
        text = str(array) if array.ndim else format_array(array)
        return f"tf.Tensor({_on_own_line(text)}, shape={self.shape}, dtype={self.dtype.name})"

    def __format__(self, spec: str) -> str:
        return format(str(self) if (array := self._shown()) is None else array, spec)


# Libraries tell the two kinds apart by these full names, so they are TensorFlow's.
class EagerTensor(Tensor):
    """A tensor that has its value."""

    __slots__ = ()
    __module__ = "tensorflow.python.framework.ops"


class SymbolicTensor(Tensor):
    """A tensor of a graph."""

    __slots__ = ()
    __module__ = "tensorflow.python.framework.ops"


def _on_own_line(text: str) -> str:
    return f"\n{text}" if "\n" in text else text


def format_array(array: NDArray[Any]) -> str:
    return _on_own_line(repr(array)) if array.ndim else str(array.item())


def static_value(tensor: Tensor) -> NDArray[Any] | None:
    """Returns a copy of the value of an eager tensor or a traced constant, and otherwise None."""
    if not _native.has_data(tensor._handle):
        return None
    return values.to_array(tensor._handle)


def apply(op: str, *inputs: Tensor, name: str | None = None, **attrs: Any) -> Tensor:
    """Runs or traces an op of the runtime, and returns its first output."""
    return Tensor(_native.apply(op, [tensor._handle for tensor in inputs], attrs or None, name)[0])


def convert_to_tensor(
    value: Any, dtype: Any = None, dtype_hint: Any = None, name: str | None = None
) -> Tensor:
    """Returns `value` as a tensor: of type `dtype`, or else of type `dtype_hint` if it can be.

    >>> tf.convert_to_tensor([1, 2], dtype_hint=tf.float32).dtype
    tf.float32
    >>> tf.convert_to_tensor([1.5, 2], dtype_hint=tf.int32).dtype
    tf.float32
    """
    if dtype is not None:
        return convert(value, dtypes.as_dtype(dtype))
    if dtype_hint is not None and not isinstance(value, TensorLike):
        hint = dtypes.as_dtype(dtype_hint)
        try:
            return convert(value, hint)
        except (TypeError, ValueError):
            pass
    return convert(value)


def convert(value: Any, dtype: DType | None = None, *, cast_in_lists: bool = True) -> Tensor:
    if isinstance(value, TensorLike):
        if dtype is not None and value.dtype is not dtype:
            raise ValueError(f"Expected {dtype.name}, but got {value.dtype.name}. Use tf.cast.")
        return value._as_tensor()
    if dtype is dtypes.resource or dtype is dtypes.variant:
        raise TypeError(f"A plain value cannot have the type {dtype.name}.")
    if type(value) is float or type(value) is int:
        array = arrays.from_number(value, dtype)
    elif has_tensor(type(value)):  # It comes before `__array__`, through which no gradient flows.
        return _from_protocol(value, dtype)
    elif hasattr(value, "__array__"):
        array = arrays.from_numpy(value, dtype)
    else:
        if isinstance(value, TensorShape):
            if dtype is not None and not dtype.is_integer:
                raise TypeError(f"A TensorShape converts to integers, not to {dtype.name}.")
            value = value.as_list()
        types = arrays.leaf_types(value)
        if any(map(has_tensor, types)):
            # TensorFlow casts the tensors of a list, except in tf.constant. Keras relies on it.
            if cast_in_lists and dtype is not None and _first_dtype(value) not in (None, dtype):
                value = _cast_leaves(value, dtype)
            return _pack(value, types, dtype)
        array = arrays.from_python(value, types, dtype, _native.is_tracing())
    return Tensor(values.from_array(array, dtype or dtypes.as_dtype(array.dtype)))


def _pack(items: Any, types: set[type], dtype: DType | None) -> Tensor:
    packed = convert(apply("Pack", *convert_together(items, dtype)), dtype)
    if packed.dtype.is_integer and any(issubclass(kind, np.floating) for kind in types):
        raise TypeError(f"Cannot put a NumPy float among {packed.dtype.name} tensors. Use tf.cast.")
    return packed


def _cast_leaves(value: Any, dtype: DType) -> Any:
    if isinstance(value, (list, tuple)):
        return [_cast_leaves(item, dtype) for item in value]
    if isinstance(value, TensorLike) and value.dtype is not dtype:
        return apply("Cast", value._as_tensor(), DstT=dtype._number)
    return value


def type_in_graph(value: Any) -> DType | None:
    """The type that a graph gives a plain list, for those who convert it outside of the graph."""
    if not isinstance(value, (list, tuple)):
        return None
    types = arrays.leaf_types(value)
    if any(map(has_tensor, types)):
        return None
    return dtypes.as_dtype(arrays.from_python(value, types, None, for_graph=True).dtype)


def has_tensor(kind: type) -> bool:
    """Whether objects of that class are tensors, or say with `__tf_tensor__` which they stand for."""
    return hasattr(kind, "__tf_tensor__")


def _from_protocol(value: Any, dtype: DType | None) -> Tensor:
    found = value.__tf_tensor__(dtype, None)
    if not isinstance(found, TensorLike):
        raise RuntimeError(
            f"{type(value).__name__}.__tf_tensor__ must return a tensor, not a "
            f"{type(found).__name__}."
        )
    return convert(found, dtype)


def is_tensor(x: Any) -> bool:
    """Whether `x` is a tensor, a variable, an `IndexedSlices`, or a sparse or ragged tensor.

    >>> tf.is_tensor(tf.constant(1)), tf.is_tensor([1])
    (True, False)
    """
    return isinstance(x, (TensorLike, Ragged)) or bool(getattr(x, "is_tensor_like", False))


def _first_dtype(operands: Any) -> DType | None:
    for value in operands:
        if isinstance(value, TensorLike):
            return value.dtype
        if isinstance(value, (list, tuple)) and (dtype := _first_dtype(value)):
            return dtype
    return None


def convert_together(operands: Any, dtype: DType | None = None) -> list[Tensor]:
    """Converts the operands of one op. Plain values take the first tensor's type."""
    dtype = dtype or _first_dtype(operands)
    if dtype is None:
        operands = [convert(x) if has_tensor(type(x)) else x for x in operands]
        dtype = _first_dtype(operands)
    tensors: list[Tensor] = []
    for value in operands:
        if isinstance(value, TensorLike):
            tensors.append(value._as_tensor())
        elif dtype is None and tensors:
            tensors.append(convert_to_tensor(value, dtype_hint=tensors[0].dtype))
        else:
            tensors.append(convert(value, dtype))
    return tensors


@functools.lru_cache(maxsize=256, typed=True)
def _eager_scalar(value: float, dtype: int, sign: float) -> _native.Value:
    return convert(value, dtypes.BY_NUMBER[dtype])._handle


def _scalar_beside(x: _native.Value, value: Any) -> _native.Value | None:
    """The short way for `x * 2.0`, since programs use the same few numbers over and over."""
    if (type(value) is not float and type(value) is not int) or _native.is_tracing():
        return None
    try:  # The sign tells -0.0 from 0.0.
        return _eager_scalar(value, _native.dtype(x), math.copysign(1, value))
    except (TypeError, ValueError, OverflowError):
        return None


def binary(op: str, x: Any, y: Any, name: str | None = None) -> Tensor:
    if isinstance(x, Tensor) and (scalar := _scalar_beside(x._handle, y)):
        return Tensor(_native.apply(op, (x._handle, scalar), None, name)[0])
    if isinstance(y, Tensor) and (scalar := _scalar_beside(y._handle, x)):
        return Tensor(_native.apply(op, (scalar, y._handle), None, name)[0])
    try:
        if op == "AddV2" and isinstance(x, TensorLike) and not isinstance(y, TensorLike):
            # TensorFlow leaves an unsuitable addend to the op, so its error is of another class.
            x, y = x._as_tensor(), convert_to_tensor(y, dtype_hint=x.dtype)
        else:
            x, y = convert_together((x, y))
    except NotDense as error:
        return elementwise(error, functools.partial(binary, op), x, y)
    return Tensor(_native.apply(op, (x._handle, y._handle), None, name)[0])


def elementwise(error: NotDense, function: Callable[..., Tensor], *operands: Any) -> Tensor:
    """Goes on with a call that met a ragged operand. The result is ragged, whatever its hint says."""
    result: Tensor = error.value._elementwise(function, *operands)
    return result


def add(x: Any, y: Any, name: str | None) -> Tensor:
    """One operand must be a tensor or variable. Strings have an op of their own."""
    typed = x if isinstance(x, TensorLike) else y
    op = "Add" if typed.dtype is dtypes.string else "AddV2"
    if isinstance(x, Tensor) and isinstance(y, Tensor):
        return Tensor(_native.apply(op, (x._handle, y._handle), None, name)[0])
    return binary(op, x, y, name)


def _compare(op: str, x: Any, y: Any) -> Tensor:
    """Unlike `tf.equal`, the operators find tensors of incompatible shapes unequal."""
    if isinstance(y, Ragged):
        return binary(op, x, y)
    x, y = convert_together((x, y))
    pairs = zip((x.shape._dims or ())[::-1], (y.shape._dims or ())[::-1], strict=False)
    if x.dtype is y.dtype and any(len({a, b} - {1, None}) > 1 for a, b in pairs):
        return convert(op == "NotEqual")
    return apply(op, x, y)


def true_divide(x: Any, y: Any, name: str | None = None) -> Tensor:
    try:
        x, y = convert_together((x, y))
    except NotDense as error:
        return elementwise(error, true_divide, x, y)
    dtype = x.dtype
    if y.dtype is not dtype:
        raise TypeError(f"Cannot divide {dtype.name} by {y.dtype.name}. Use tf.cast.")
    if dtype.is_integer:
        wide = dtypes.float32 if dtype.size <= 2 else dtypes.float64
        x, y = (apply("Cast", operand, DstT=wide._number) for operand in (x, y))
    return apply("RealDiv", x, y, name=name)


def matrix_product(
    a: Any, b: Any, transpose_a: bool = False, transpose_b: bool = False, name: str | None = None
) -> Tensor:
    if not isinstance(a, Tensor) or not isinstance(b, Tensor):
        a, b = convert_together((a, b))
    ranks = a.ndim, b.ndim
    if ranks == (2, 2) and not transpose_a and not transpose_b:
        return Tensor(_native.apply("MatMul", (a._handle, b._handle), None, name)[0])
    if ranks == (2, 2):
        return apply("MatMul", a, b, name=name, transpose_a=transpose_a, transpose_b=transpose_b)
    if 0 in ranks or 1 in ranks:
        raise ValueError(f"matmul needs 2 axes or more, but got shapes {a.shape} and {b.shape}.")
    return apply("BatchMatMulV2", a, b, name=name, adj_x=transpose_a, adj_y=transpose_b)
