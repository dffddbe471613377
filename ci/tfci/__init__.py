"""Build, audit, test and release Python wheels, in a container.

The public interface is the `tfci` command, its settings and the files that it writes.
Every module in this package is private.
"""

__version__ = "0.1.0"
