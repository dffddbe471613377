"""The programs that run in the build environment, with the Python of the group `build-tools`.

This package is copied there, and so imports nothing else of tfci. `main` makes the build folder and
runs the hooks. It then starts `frontend` with the project's own variables, to call the backend.
"""
