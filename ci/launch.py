"""Starts tfci from its sources, for ci/tfci.sh. Even an old Python must get as far as the check."""

import os
import sys

if tuple(sys.version_info) < (3, 10):
    sys.stderr.write("tfci: error: " + sys.executable + " is older than Python 3.10.\n")
    sys.stderr.write("  Install a newer one, and name it in PYTHON.\n")
    sys.exit(3)

sys.path.insert(0, os.path.dirname(os.path.abspath(__file__)))

if sys.argv[1:] == ["--development-venv"]:  # Private to ci/dev.sh.
    from tfci.cli.bootstrap import print_development_venv

    sys.exit(print_development_venv(os.environ))

from tfci.cli.main import main

sys.exit(main(from_checkout=True))
