"""A backend gives the steps that build a wheel, and those that test it."""
