"""Turns the arguments of convolutions and pooling into the attrs of the runtime's ops."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, NamedTuple

from tensorflow.python.framework.tensor import Tensor
from tensorflow.python.ops import array_ops


class Layout(NamedTuple):
    """Images with one to three spatial axes. Those with one are computed as a single row."""

    spatial: int
    format: str  # For the op, which checks it.

    @classmethod
    def of(cls, spatial: int, data_format: str | None) -> Layout:
        if spatial == 3:
            return cls(spatial, data_format or "NDHWC")
        if spatial not in (1, 2):
            raise ValueError(f"The input must have 3 to 5 axes, not {spatial + 2}.")
        name = "NHWC" if data_format is None else data_format
        names = {"NWC": "NHWC", "NCW": "NCHW"} if spatial == 1 else {}
        layout = cls(spatial, names.get(name, name))
        if spatial == 1 and layout.format not in ("NHWC", "NCHW"):
            raise ValueError(f"`data_format` must be NWC or NCW, not {data_format!r}.")
        return layout

    @property
    def row_axis(self) -> int:
        return 2 if self.format.startswith("NC") else 1

    def per_axis(self, value: Any, name: str) -> tuple[int, ...]:
        """Takes one number, or one for each spatial axis, or one for each axis, and returns those."""
        given = value if isinstance(value, Iterable) else [1 if value is None else value]
        sizes = [array_ops.static_int(size, f"`{name}`") for size in given]
        if len(sizes) == 1:
            sizes *= self.spatial
        if len(sizes) == self.spatial:
            sizes = [1, 1, *sizes] if self.row_axis == 2 else [1, *sizes, 1]
        elif len(sizes) != self.spatial + 2:
            raise ValueError(
                f"`{name}` must have 1, {self.spatial} or {self.spatial + 2} entries, not {value}."
            )
        if self.spatial == 1:
            sizes.insert(self.row_axis, 1)
        return tuple(sizes)

    def attrs(self, padding: Any, **sizes: Any) -> dict[str, Any]:
        attrs: dict[str, Any] = {name: self.per_axis(value, name) for name, value in sizes.items()}
        if isinstance(padding, (list, tuple)):
            pairs = list(padding)
            if len(pairs) != self.spatial + 2 or not all(
                isinstance(pair, (list, tuple)) and len(pair) == 2 for pair in pairs
            ):
                raise ValueError(f"`padding` must have a pair for each axis, but is {padding}.")
            if self.spatial == 1:
                pairs.insert(self.row_axis, (0, 0))
            attrs["explicit_paddings"] = tuple(int(size) for pair in pairs for size in pair)
            padding = "EXPLICIT"
        elif padding == "EXPLICIT":
            raise ValueError("For explicit padding, give `padding` a pair of sizes for each axis.")
        return attrs | {"padding": padding, "data_format": self.format}

    def lift(self, images: Tensor) -> Tensor:
        return images if self.spatial > 1 else array_ops.expand_dims(images, self.row_axis)

    def lift_filters(self, filters: Tensor) -> Tensor:
        return filters if self.spatial > 1 else array_ops.expand_dims(filters, 0)

    def lower(self, images: Tensor) -> Tensor:
        return images if self.spatial > 1 else array_ops.squeeze(images, [self.row_axis])
