"""What goes beyond one wheel: an sdist, the files of one release, and the release before."""
