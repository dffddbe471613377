"""The code checks. Each has a lane of its own, so that one failure hides no other."""
