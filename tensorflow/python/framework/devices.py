"""Devices, and the scope that asks for one."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from tensorflow.python import commands
from tensorflow.python.framework import errors


class PhysicalDevice(NamedTuple):
    """A device of this machine."""

    name: str
    device_type: str


class LogicalDevice(NamedTuple):
    """A device that ops can run on. `tf.device` takes it, or its name."""

    name: str
    device_type: str


class Setter(NamedTuple):
    """What `replica_device_setter` gives: a device for ops, and one for each new variable."""

    name: str
    for_variables: Iterator[str]


class _Scope(threading.local):
    def __init__(self) -> None:
        self.name = ""
        self.for_variables: Iterator[str] | None = None
        self.outer: list[tuple[str, Iterator[str] | None]] = []


scope = _Scope()  # What this thread asks for. A traced function holds for one `name` only.
remote_tasks: list[str] = []  # Those of the cluster that this process has connected to.
_CPU = PhysicalDevice("/physical_device:CPU:0", "CPU")
_GPU = PhysicalDevice("/physical_device:GPU:0", "GPU")


class _DeviceScope(AbstractContextManager[None]):
    def __init__(self, name: str | None, for_variables: Iterator[str] | None = None) -> None:
        self._name = name
        self._for_variables = for_variables

    def __enter__(self) -> None:
        try:
            name = "" if self._name is None else commands.merge_devices(self._name, scope.name)
        except errors.InvalidArgumentError as error:
            raise ValueError(error.message) from None
        scope.outer.append((scope.name, scope.for_variables))
        keeps_job = self._name is not None and "job:" not in self._name
        self._ask_for(name, self._for_variables or (scope.for_variables if keeps_job else None))

    def __exit__(self, *exception: object) -> None:
        self._ask_for(*scope.outer.pop())

    @staticmethod
    def _ask_for(name: str, for_variables: Iterator[str] | None) -> None:
        scope.name, scope.for_variables = name, for_variables
        commands.set_device(name)


def device(device_name: str | LogicalDevice | Setter | None) -> AbstractContextManager[None]:
    """Returns a scope whose ops and new variables go to a device. None lifts the outer scopes.

    Parts that the name leaves open come from the outer scope. An op that cannot run there goes to
    the CPU, unless `tf.config.set_soft_device_placement(False)` was called.

    >>> with tf.device("/CPU:0"):
    ...     (tf.ones([2]) + 1).device
    '/job:localhost/replica:0/task:0/device:CPU:0'
    """
    if isinstance(device_name, Setter):
        return _DeviceScope(*device_name)
    name = device_name.name if isinstance(device_name, LogicalDevice) else device_name
    if name is not None and not isinstance(name, str):
        raise ValueError(f"tf.device takes a name such as '/GPU:0', not {name!r}.")
    return _DeviceScope(name)


def for_new_variable() -> AbstractContextManager[None]:
    """Under `replica_device_setter`, the scope of the next task that takes a variable."""
    if scope.for_variables is None:
        return nullcontext()
    return _DeviceScope(next(scope.for_variables))


def is_built_with_cuda() -> bool:
    """Returns whether this build has CUDA kernels, be there a GPU or not."""
    return commands.is_built_with_cuda()


def list_physical_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the CPU and, if one can be used, the first GPU; or only those of one type."""
    found = [_CPU] if device_type in (None, "CPU") else []
    if device_type in (None, "GPU") and commands.gpu_fault() is None:
        found.append(_GPU)
    return found


def get_visible_devices(device_type: str | None = None) -> list[PhysicalDevice]:
    """Returns the physical devices that `set_visible_devices` has not hidden."""
    if commands.gpu_is_visible():
        return list_physical_devices(device_type)
    return [_CPU] if device_type in (None, "CPU") else []


def set_visible_devices(
    devices: PhysicalDevice | Iterable[PhysicalDevice], device_type: str | None = None
) -> None:
    """Hides the other devices, or the others of `device_type`. Call it before running any op."""
    wanted = [devices] if isinstance(devices, PhysicalDevice) else list(devices)
    for each in wanted:
        _require_known(each)
        if device_type not in (None, each.device_type):
            raise ValueError(f"{each} is not of the type {device_type!r}.")
    if device_type == "CPU" and not wanted:
        raise NotImplementedError("Hiding the CPU is not supported.")
    if device_type in (None, "GPU") and (_GPU in wanted) != bool(get_visible_devices("GPU")):
        try:
            commands.set_gpu_visible(_GPU in wanted)
        except errors.FailedPreconditionError as error:
            raise RuntimeError(error.message) from None


def list_logical_devices(device_type: str | None = None) -> list[LogicalDevice]:
    """Returns the devices that ops can run on: the visible ones, and each other task's CPU."""
    types = [each.device_type for each in get_visible_devices(device_type)]
    others = remote_tasks if device_type in (None, "CPU") else []
    return [LogicalDevice(f"/device:{kind}:0", kind) for kind in types] + [
        LogicalDevice(f"{task}/device:CPU:0", "CPU") for task in others
    ]


def get_soft_device_placement() -> bool:
    """Returns whether an op goes elsewhere when it cannot run where it was asked to."""
    return commands.soft_placement()


def set_soft_device_placement(enabled: bool) -> None:
    """With False, an op that cannot run on the device of its `tf.device` scope raises an error."""
    commands.set_soft_placement(bool(enabled))


def get_log_device_placement() -> bool:
    """Returns whether each op's device is logged."""
    return commands.log_placement()


def set_log_device_placement(enabled: bool) -> None:
    """Writes a line to the standard error stream for each op that runs, with its device."""
    commands.set_log_placement(bool(enabled))


def get_device_details(device: PhysicalDevice) -> dict[str, Any]:
    """Returns a GPU's `device_name` and `compute_capability`, and nothing for the CPU."""
    _require_known(device)
    if device == _CPU:
        return {}
    name, *capability = commands.describe_gpu()
    return {"device_name": name, "compute_capability": tuple(capability)}


def get_memory_growth(device: PhysicalDevice) -> bool:
    """Returns True for a GPU: its memory is always taken as it is needed."""
    _require_known(device)
    return device == _GPU


def set_memory_growth(device: PhysicalDevice, enable: bool) -> None:
    """Accepts True for a GPU, whose memory is always taken as it is needed."""
    if not get_memory_growth(device):
        raise ValueError(f"Memory growth applies to GPUs only, not to {device}.")
    errors.reject_unsupported("set_memory_growth", enable=not enable)


def get_memory_info(device: str) -> dict[str, int]:
    """Returns the `current` and `peak` bytes that tensors hold on 'GPU:0'."""
    return dict(zip(("current", "peak"), _memory(device, reset_peak=False), strict=True))


def reset_memory_stats(device: str) -> None:
    """Lowers the peak of `get_memory_info` to the current use."""
    _memory(device, reset_peak=True)


def _memory(device: str, reset_peak: bool) -> tuple[int, int]:
    if not device.upper().endswith("GPU:0") or not get_visible_devices("GPU"):
        raise ValueError(f"Memory is counted for a GPU only, and {device!r} names none.")
    return commands.gpu_memory(reset_peak)


def _require_known(device: PhysicalDevice) -> None:
    if device != _CPU and device not in list_physical_devices("GPU"):
        raise ValueError(f"{device!r} is not among tf.config.list_physical_devices().")


if is_built_with_cuda():
    for _folder in filter(os.path.isabs, map(str, sys.path)):  # Where NVIDIA's wheels may be.
        commands.add_package_folder(os.fsencode(_folder))
