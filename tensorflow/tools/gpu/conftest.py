import importlib
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
importlib.import_module("gpu_support")  # It must come before the first import of tensorflow.
