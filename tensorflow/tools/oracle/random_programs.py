"""Writes random Python programs with control flow and state, and runs them.

    python random_programs.py FOLDER FIRST_SEED END_SEED

prints as JSON what each program gives under `tf.function`, with whichever TensorFlow is installed.
Each is a module whose function `main(a, b)` takes two integers and returns a list of integers.
"""

from __future__ import annotations

import json
import random
import sys
import types
from collections.abc import Callable
from pathlib import Path
from typing import Any

INPUTS = [(0, 0), (1, 4), (3, 2), (6, 7)]

# A program with this comment changes state in a way that TensorFlow's AutoGraph does not see.
UNSEEN = "# unseen"

_START = """\
class Box:
    def add(self, amount):
        self.u += amount


def put(items, key, value):
    items[key] = value


def main(a, b):
    global G
    G, n = 1, 2

    def run():
        global G
        nonlocal n
        x, y = a, 3
        d, xs, o = {"p": 0, "q": b, "row": [4, a]}, [5, b], Box()
        o.u, o.inner = 6, Box()
        o.inner.v = a
        alias = d
"""
_PLACES = [
    "x",
    "y",
    "G",
    "n",
    'd["p"]',
    'd["q"]',
    'd["row"][0]',
    "xs[0]",
    "xs[1]",
    "o.u",
    "o.inner.v",
]


class _Writer:
    """Values stay small, and each loop has a few rounds at most, so every program ends."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._serial = 0
        self._places = self._random.sample(_PLACES, 4)  # Few, so that statements affect each other.
        self._may_hide = seed % 4 == 0

    def program(self) -> str:
        body = self._block(depth=0, loop=None, known=[], count=self._random.randint(2, 3))
        body.append(self._return())
        end = ["", "    return [*run(), G, n]", ""]
        return _START + "\n".join([*_indent(_indent(body)), *end])

    def _name(self, stem: str) -> str:
        self._serial += 1
        return f"{stem}{self._serial}"

    def _place(self) -> str:
        return self._random.choice(self._places)

    def _return(self) -> str:
        return f"return [{', '.join(self._places)}]"

    def _atom(self, known: list[str]) -> str:
        number = str(self._random.randint(0, 5))
        return self._random.choice([*self._places, *known, *known, "a", "b", number])

    def _value(self, known: list[str]) -> str:
        first, second = self._atom(known), self._atom(known)
        forms = [first, f"({first} + {second}) % 13", f"({first} * 3 - {second}) % 11"]
        if self._random.random() < 0.1:
            return f"({first} if {self._test(known)} else {second})"
        return self._random.choice(forms)

    def _test(self, known: list[str]) -> str:
        def simple() -> str:
            relation = self._random.choice(["<", ">", "==", "!=", "% 2 =="])
            bound = "0" if "%" in relation else self._atom(known)
            return f"{self._random.choice(['a', 'b', self._atom(known)])} {relation} {bound}"

        forms = [f"{simple()} and {simple()}", f"{simple()} or {simple()}", f"not {simple()}"]
        forms.append(f"1 < {self._atom(known)} <= {self._atom(known)}")
        return simple() if self._random.random() < 0.7 else self._random.choice(forms)

    def _block(self, depth: int, loop: str | None, known: list[str], count: int = 0) -> list[str]:
        """`loop` is set within a loop. `known` has the variables that may be read."""
        lines: list[str] = []
        known = list(known)
        for _ in range(count or self._random.randint(1, 2)):
            kinds: list[Callable[..., list[str]]] = [self._assignment] * (1 + 4 * depth)
            kinds += [self._hidden_write] * (self._may_hide * 3 * depth)
            kinds += [self._jump] * (3 if loop else 1)
            if depth < 2:
                kinds += [self._if, self._if, self._for, self._for, self._while, self._try]
                kinds += [self._function, self._set_in_branches, self._set_in_loop]
            lines += self._random.choice(kinds)(depth + 1, loop, known)
        return lines

    def _assignment(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        first, second = self._random.sample(self._places, 2)
        forms = [f"{first} = {self._value(known)}", f"{first} += {self._atom(known)} % 5 + 1"] * 3
        return [self._random.choice([*forms, f"{first}, {second} = {second}, {first} + 1"])]

    def _hidden_write(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        value = self._value(known)
        forms = {
            "o.u": [f"o.add({value} % 5)", f'setattr(o, "u", {value})'],
            'd["p"]': [f'alias["p"] = {value}', f"d.update(p={value})"],
            'd["q"]': [f'put(d, "q", {value})', 'for key in "pq": d[key] += 1'],
            'd["row"][0]': ['d["row"].reverse()'],
            "xs[0]": [f"put(xs, 0, {value})", "xs[:] = xs[::-1]"],
            "xs[1]": [f"xs[-1] = {value}", f"xs.append({value}); del xs[1]"],
        }
        choices = [line for place in self._places for line in forms.get(place, ())]
        return [f"{self._random.choice(choices or forms['o.u'])}  {UNSEEN}"]

    def _jump(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        jumps = ["break", "continue"] * 8 if loop else []
        jump = self._random.choice([*jumps, self._return()])  # A loop on a tensor refuses `return`.
        before = self._assignment(depth, loop, known) * self._random.randint(0, 1)
        return [f"if {self._test(known)}:", *_indent([*before, jump])]

    def _if(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        lines = [f"if {self._test(known)}:", *_indent(self._block(depth, loop, known))]
        if self._random.random() < 0.2:
            lines += [f"elif {self._test(known)}:", *_indent(self._block(2, loop, known))]
        if self._random.random() < 0.5:
            lines += ["else:", *_indent(self._block(depth, loop, known))]
        return lines

    def _rounds(self, known: list[str], least: int = 0) -> str:
        count = f"{self._random.choice(['a', 'b', self._atom(known)])} % 4 + {least}"
        return self._random.choice([f"range({count})", f"tf.range({count})", "range(2)"])

    def _for(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        i = self._name("i")
        lines = [f"for {i} in {self._rounds(known)}:"]
        lines += _indent(self._block(depth, "for", [*known, i]))
        if self._random.random() < 0.05:
            lines += ["else:", *_indent(self._assignment(depth, loop, known))]
        return lines

    def _while(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        name = self._name("k")
        counter = self._random.choice([name, f'd["{name}"]', f"o.{name}"])
        # A new item or attribute would have a value on some paths only.
        counter = counter if depth == 1 else name
        body = [f"{counter} += 1", *self._block(depth, "while", [*known, counter])]
        limit = f"{self._random.choice('ab')} % 4"
        return [f"{counter} = 0", f"while {counter} < {limit}:", *_indent(body)]

    def _try(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        body, end = self._block(depth, loop, known), self._assignment(depth, loop, known)
        return ["try:", *_indent(body), "finally:", *_indent(end)]

    def _function(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        name, target = self._name("f"), self._place()
        body = [f"if {self._test(['z'])}:", f"    return {self._value(['z'])}"]
        if depth == 1 or self._may_hide:  # A call in a branch or loop hides what it assigns.
            mark = "" if depth == 1 else f"  {UNSEEN}"
            change = [
                f"for _ in {self._rounds(['z'])}:",
                *_indent(self._assignment(depth, None, ["z"])),
            ]
            body = ["global G", f"nonlocal x, y, n{mark}", *change, *body]
        body.append(f"return {self._value(['z'])}")
        return [f"def {name}(z):", *_indent(body), f"{target} = {name}({self._atom(known)})"]

    def _set_in_branches(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        name = self._name("t")
        lines = [f"if {self._test(known)}:", f"    {name} = {self._value(known)}"]
        if self._random.random() < 0.9:  # Otherwise the read below is an error.
            lines += ["else:", f"    {name} = {self._value(known)}"]
        known.append(name)
        return [*lines, f"{self._place()} = {name}"]

    def _set_in_loop(self, depth: int, loop: str | None, known: list[str]) -> list[str]:
        name, i = self._name("t"), self._name("i")
        least = int(self._random.random() < 0.8)  # With no round, the read below is an error.
        value, start = self._value([*known, i]), []
        if self._may_hide and self._random.random() < 0.5:
            start = [f"{name} = None  {UNSEEN}"]
            value = f"{value} if {name} is None else ({name} * 2 + 1) % 13"
        body = [f"{name} = {value}", *self._block(2, "for", [*known, i, name], count=1)]
        lines = [*start, f"for {i} in {self._rounds(known, least)}:", *_indent(body)]
        known.append(name)
        return [*lines, f"{self._place()} = ({name} + {i}) % 13"]


def _indent(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


def program(seed: int) -> str:
    return _Writer(seed).program()


def _load(path: Path, tf: Any) -> Any:
    """A module of its own, in a file, since AutoGraph reads the source."""
    module = types.ModuleType(path.stem)
    vars(module).update(tf=tf, __file__=str(path))
    exec(compile(path.read_text(), path, "exec"), vars(module))
    return module.main


def _outcome(function: Any, *arguments: Any) -> list[int] | str:
    try:
        return [int(value) for value in function(*arguments)]
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def write(folder: Path, seed: int) -> Path:
    path = folder / f"program_{seed}.py"
    path.write_text(program(seed))
    return path


def run_in_python(path: Path) -> list[list[int] | str]:
    """For each input, the result on Python's own integers, or the text of the error."""
    main = _load(path, types.SimpleNamespace(range=range))
    return [_outcome(main, *pair) for pair in INPUTS]


def run_traced(path: Path, tf: Any) -> list[list[int] | str]:
    """The same from one graph, with tensors as inputs."""
    spec = tf.TensorSpec([], tf.int32)
    try:
        graph = tf.function(_load(path, tf)).get_concrete_function(spec, spec)
    except Exception as error:
        return [f"{type(error).__name__}: {error}"] * len(INPUTS)
    return [_outcome(graph, *map(tf.constant, pair)) for pair in INPUTS]


def main(folder: str, first: str, end: str) -> None:
    import tensorflow as tf

    # Optimizing takes most of the original's time, and is not what is compared.
    tf.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})
    for seed in range(int(first), int(end)):
        print(json.dumps(run_traced(write(Path(folder), seed), tf)), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
