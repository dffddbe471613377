import ctypes
from pathlib import Path

_library = ctypes.CDLL(str(Path(__file__).with_name("libwho.so")))
_library.compiler.restype = ctypes.c_char_p
COMPILER = _library.compiler().decode()
