"""The other names that symbolic links give to a file of the checkout."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from tfci.backends import checkout


def with_aliases(root: Path, files: Iterable[str], *, output_dir: Path) -> list[str]:
    """Return `files`, and each path that leads to one of them, or through one, by a link."""
    links = [
        (link, target)
        for link in checkout.walk(root, without=[output_dir])
        if (root / link).is_symlink()
        for target in _targets(root, link)
    ]
    # With each path go the links that led to it, as a link may point at a folder above itself.
    pending = [(PurePosixPath(file), frozenset[PurePosixPath]()) for file in files]
    found = dict.fromkeys(path for path, _ in pending)
    for path, followed in pending:
        for link, target in links:
            if path.is_relative_to(target):
                alias = link / path.relative_to(target)
            elif target.is_relative_to(path):
                alias = link
            else:
                continue
            is_loop = link.is_relative_to(target) and bool(followed)
            if link not in followed and alias not in found and not is_loop:
                found[alias] = None
                pending.append((alias, followed | {link}))
    return [str(path) for path in found]


def _targets(root: Path, link: PurePosixPath) -> set[PurePosixPath]:
    """Return where the link points, both as it is written and in the end, if that is in `root`."""
    top = Path(os.path.realpath(root))
    written = os.path.normpath(top / link.parent / os.readlink(top / link))
    places = map(Path, (written, os.path.realpath(top / link)))
    return {PurePosixPath(place.relative_to(top)) for place in places if place.is_relative_to(top)}
