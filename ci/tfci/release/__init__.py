"""Release files, the comparison of two builds, and the parts of `tfci upload`."""
