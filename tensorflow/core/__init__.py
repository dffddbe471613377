"""Protocol buffers, under the names that TensorFlow's generated modules have.

The module `tensorflow.core.FOLDER.NAME_pb2` holds the messages of protos/FOLDER/NAME.proto. It is
made on import from descriptors, which unlike generated code suit any release of `protobuf`.
"""

import importlib.abc as _abc
import importlib.machinery as _machinery
import os as _os
import sys as _sys
from types import ModuleType as _ModuleType
from typing import Any as _Any

from google.protobuf import descriptor_pb2 as _descriptor_pb2
from google.protobuf import descriptor_pool as _descriptor_pool
from google.protobuf import message_factory as _message_factory
from google.protobuf.internal.enum_type_wrapper import EnumTypeWrapper as _EnumTypeWrapper


def _load_files() -> dict[str, _Any]:
    """Returns the descriptor of each module's file."""
    with open(_os.path.join(_os.path.dirname(__file__), "protos", "descriptors.binpb"), "rb") as f:
        protos = _descriptor_pb2.FileDescriptorSet.FromString(f.read()).file
    # In the default pool, these would clash with other packages' copies of `tensorflow.Example`.
    pool = _descriptor_pool.DescriptorPool()
    files = {}
    for proto in protos:  # protoc puts each file after those that it imports.
        pool.AddSerializedFile(proto.SerializeToString())
        folder, name = proto.name.removesuffix(".proto").split("/")[-2:]
        files[f"{__name__}.{folder}.{name}_pb2"] = pool.FindFileByName(proto.name)
    return files


def _message_class(descriptor: _Any, module: str, path: str) -> _Any:
    message = _message_factory.GetMessageClass(descriptor)
    message.__module__, message.__qualname__ = module, path  # For pickle.
    for name, nested in descriptor.nested_types_by_name.items():
        setattr(message, name, _message_class(nested, module, f"{path}.{name}"))
    return message


class _Importer(_abc.MetaPathFinder, _abc.Loader):
    def __init__(self) -> None:
        self._files = _load_files()
        self._packages = {name.rpartition(".")[0] for name in self._files}

    def find_spec(
        self, fullname: str, path: object = None, target: object = None
    ) -> _machinery.ModuleSpec | None:
        if fullname not in self._files and fullname not in self._packages:
            return None
        return _machinery.ModuleSpec(fullname, self, is_package=fullname in self._packages)

    def exec_module(self, module: _ModuleType) -> None:
        file = self._files.get(module.__name__)
        if file is None:
            return
        names = vars(module)
        names["DESCRIPTOR"] = file
        for name, enum in file.enum_types_by_name.items():
            names[name] = _EnumTypeWrapper(enum)
            names.update((value.name, value.number) for value in enum.values)
        for name, message in file.message_types_by_name.items():
            names[name] = _message_class(message, module.__name__, name)


_sys.meta_path.insert(0, _Importer())
