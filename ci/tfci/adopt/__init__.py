"""What tfci knows of other ways to set a project up, and `tfci init`."""
