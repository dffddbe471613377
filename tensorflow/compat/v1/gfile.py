"""Files and directories, under their older names."""

from tensorflow.compat._names import offer as _offer

__all__, __getattr__, __dir__ = _offer(
    __name__,
    {
        "tensorflow.io.gfile": "GFile Open=GFile",
        "tensorflow.python.v1.files": """
            Copy DeleteRecursively Exists Glob IsDirectory ListDirectory MakeDirs MkDir Remove
            Rename Stat Walk
        """,
    },
)
