"""What `Checkpoint.restore` returns."""

from __future__ import annotations

from typing import Any

from tensorflow.python.checkpoint import tracking
from tensorflow.python.checkpoint.restoration import Restoration


class LoadStatus:
    """What a restore has matched so far. It goes on matching objects that are created later."""

    def __init__(self, roots: list[Any], prefix: str | None) -> None:
        """Each of `roots` stands for the saved root. The last is the checkpoint itself."""
        self._root, self._prefix = roots[-1], prefix
        self._restoration = None if prefix is None else Restoration(prefix, roots)

    def _failure(self, problem: str) -> AssertionError:
        return AssertionError(f"{problem} (checkpoint: {self._prefix})")

    def _started(self) -> Restoration:
        if self._restoration is None:
            raise self._failure("Nothing was restored")
        return self._restoration

    def assert_nontrivial_match(self) -> LoadStatus:
        """Fails unless some object besides the root was matched. The save counter is one."""
        if not self._started().has_matched_a_child:
            raise self._failure("Nothing but the root matched the checkpoint")
        return self

    def assert_existing_objects_matched(self) -> LoadStatus:
        """Fails unless each variable and iterator that exists by now was restored."""
        restoration = self._started()
        objects = tracking.paths(self._root)  # First, as this notices new items in containers.
        matched = restoration.matched_ids()
        for path, value in objects:
            if tracking.has_state(value) and id(value) not in matched:
                raise self._failure(f"The checkpoint has no value for {'.'.join(path)}")
        return self

    def assert_consumed(self) -> LoadStatus:
        """Fails unless each variable and iterator was restored, and each saved value was used."""
        self.assert_existing_objects_matched()
        leftovers = self._started().leftovers
        if leftovers.keys:
            raise self._failure(f"These saved values were not used: {leftovers.describe()}")
        return self

    def expect_partial(self) -> LoadStatus:
        """Says that saved values may stay unused, so that no warning names them."""
        if self._restoration is not None:
            self._restoration.leftovers.are_expected = True
        return self
