"""Steps, the scheduler that runs them, the store that keeps their results, and the run record."""
