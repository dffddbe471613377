"""What PyPI refuses in an upload, as its code in pypi/warehouse has it.

The rules come from `forklift/legacy.py`, `forklift/metadata.py` and `utils/zipfiles.py` there.
"""
