"""A plan: steps in an order in which each comes after those that it needs."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal, TypeVar

from tfci.engine.graph import Maybe, Output, parts
from tfci.engine.step import Step

_T = TypeVar("_T")
OffAs = Literal["off", "not run", "none"]
""""off" is a gate that was lifted. "not run" needs what is not here. "none" has nothing to do."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Node:
    """A step in its place."""

    step: Step[object]
    output: Output[object]
    does: str
    off: str = ""
    """Why the step is left out, if it is. What needs it goes on, but cannot read its result."""
    off_as: OffAs = "off"
    requires: Sequence[Output[object]] = ()
    waits_for: Sequence[Output[object]] = ()
    """Steps that must have ended, in whatever way."""
    queue: str = ""


@dataclass
class Plan:
    name: str
    set_up: list[Node] = field(default_factory=list)
    """These run first, one by one, and make the runner. A failure among them ends the run."""
    nodes: list[Node] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """What is worth knowing, though nothing is amiss."""
    makes_artifacts: bool = False
    check_output: Callable[[], None] = lambda: None
    """Refuses an output folder in which a file of the user's is in the way. It changes nothing."""
    prepare: Callable[[], None] = lambda: None
    """Runs before any step, once the output folder is ours."""

    def first(self, name: str, does: str, step: Step[object], *, off: str = "") -> None:
        """Add a step to the set-up. It alone may hold what is no plain value, such as a layout."""
        self.set_up.append(Node(step=step, output=Output(name), does=does, off=off))

    def lane(self, title: str = "") -> Lane:
        return Lane(self, title)

    def __iter__(self) -> Iterator[Node]:
        return iter([*self.set_up, *self.nodes])

    def node(self, output: Output[object]) -> Node:
        return next(node for node in self if node.output is output)

    def upstream(self, node: Node) -> list[Output[object]]:
        """Return the set-up and all that `node` requires, directly or not, in the plan's order."""
        found = {*node.requires, *(each.output for each in self.set_up)}
        for earlier in reversed(self.nodes):
            if earlier.output in found:
                found.update(earlier.requires)
        return [each.output for each in self if each.output in found]


@dataclass(frozen=True)
class Lane:
    """The steps of a plan that serve one thing, such as one Python. Its title tells them apart."""

    plan: Plan
    title: str

    def add(
        self,
        name: str,
        does: str,
        step: Step[_T],
        *,
        after: Sequence[Output[object]] = (),
        off: str = "",
        off_as: OffAs = "off",
        queue: str = "",
    ) -> Output[_T]:
        """`after` are steps that must pass first, though this one reads nothing of them.

        `queue` takes the place of the one in the step's `needs`.
        """
        output: Output[_T] = Output(name, self.title)
        assert all(node.output.title != output.title for node in self.plan), output.title
        held = list(parts(step))
        node = Node(
            step=step,
            output=output,
            does=does,
            off=off,
            off_as=off_as,
            requires=[*after, *(part for part in held if isinstance(part, Output))],
            waits_for=[part.output for part in held if isinstance(part, Maybe)],
            queue=queue or step.needs.queue,
        )
        self.plan.nodes.append(node)
        return output
