"""A package that knows which Python built it."""
