"""The implementation. Nothing under `tensorflow.python` is public, and any of it may change."""

import importlib.util

if importlib.util.find_spec("tensorflow.python._native") is None:
    raise ImportError(
        f"{__path__[0]} is a source folder with no compiled runtime. Install the wheel, and start "
        "Python in another folder than the repository's root."
    )
