"""A pipeline is a function from settings and options to a plan. `cli` runs the plan."""
