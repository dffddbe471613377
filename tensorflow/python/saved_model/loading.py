"""tf.saved_model.load."""

from __future__ import annotations

from typing import Any

from tensorflow.python.framework import errors, scopes
from tensorflow.python.framework.graph import building
from tensorflow.python.saved_model.model_file import ModelFile
from tensorflow.python.saved_model.objects import ObjectLoader


class LoadOptions:
    """Options of `load`. Only their defaults are supported."""

    def __init__(
        self,
        allow_partial_checkpoint: bool = False,
        experimental_io_device: None = None,
        experimental_skip_checkpoint: bool = False,
        experimental_variable_policy: None = None,
        experimental_load_function_aliases: bool = False,
    ) -> None:
        errors.reject_unsupported(
            "tf.saved_model.LoadOptions",
            allow_partial_checkpoint=allow_partial_checkpoint,
            experimental_io_device=experimental_io_device,
            experimental_skip_checkpoint=experimental_skip_checkpoint,
            experimental_variable_policy=experimental_variable_policy,
            experimental_load_function_aliases=experimental_load_function_aliases,
        )


def load(export_dir: Any, tags: Any = None, options: LoadOptions | None = None) -> Any:
    """Loads the SavedModel in a folder, which TensorFlow 1 or 2 or this library has written.

    The result has the model's `signatures`, and from TensorFlow 2 on the variables, functions and
    other attributes of the saved object. `tags` choose among several graphs. No Python code is
    taken from the files. `tf.errors.NotFoundError` names all the ops that the model would need.
    """
    if not isinstance(options, (LoadOptions, type(None))):
        raise TypeError(f"`options` must be tf.saved_model.LoadOptions, not {type(options)}.")
    if not scopes.executing_eagerly_outside_functions():
        raise NotImplementedError("tf.saved_model.load is not supported in a tf.Graph.")
    file = ModelFile(export_dir, tags)
    with building(None), scopes.name_scope(""), file.named_in_errors():
        if file.meta_graph.HasField("object_graph_def"):
            root = ObjectLoader(file).load()
        else:
            # Few models need this, so the others do not wait for its import.
            from tensorflow.python.saved_model.graph_model import GraphLoader

            root = GraphLoader(file).load()
    if hasattr(root, "__dict__"):
        info = file.meta_graph.meta_info_def
        vars(root)["tensorflow_version"] = info.tensorflow_version
        vars(root)["tensorflow_git_version"] = info.tensorflow_git_version
    return root
