"""Runs `python -m tfci`."""

import sys

from tfci._cli import main

sys.exit(main())
