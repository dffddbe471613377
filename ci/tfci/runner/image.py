"""The build image: from docker/Dockerfile and the lock, or the user's own."""

from __future__ import annotations

import io
import json
import tarfile
from pathlib import Path
from typing import NamedTuple

from tfci.base import resources
from tfci.base.errors import MachineError
from tfci.base.files import fingerprint, hash_tree, sha256_file
from tfci.runner.engines import Engine
from tfci.settings import Settings
from tfci.toolchain import Toolchain

GLIBC_GROUP = "sysroot_2_28"
_TIME_LIMIT = 3600


class Image(NamedTuple):
    reference: str
    """What the engine runs it by."""
    content: str
    """Changes just when its files or its settings do."""


def own_tag(toolchain: Toolchain) -> str:
    inputs = hash_tree(resources.IMAGE_RECIPE), sha256_file(Path(__file__))
    return f"localhost/tfci-build:{fingerprint(inputs, toolchain.lock.digest(GLIBC_GROUP))[:12]}"


def glibc_sysroot(toolchain: Toolchain) -> Path:
    toolchain.ensure(GLIBC_GROUP)
    (sysroot,) = toolchain.prefix(GLIBC_GROUP).glob("*-conda-linux-gnu/sysroot")
    return sysroot


def ensure_own_image(engine: Engine, toolchain: Toolchain) -> None:
    tag = own_tag(toolchain)
    if _image_id(engine, tag):
        return
    # `build` would need a context. Docker from Snap can read none in /tmp or ~/.cache, and with
    # the containerd store, Docker 26 takes none through a pipe. So the image is imported.
    lines = (resources.IMAGE_RECIPE / "Dockerfile").read_text().splitlines()
    changes = [f"--change={line}" for line in lines if line.startswith(("ENV ", "CMD "))]
    rootfs = _rootfs(glibc_sysroot(toolchain))
    options = [*engine.build_options, *changes]
    engine.call("import", *options, "-", tag, feed=rootfs, timeout=_TIME_LIMIT)


def ensure_users_image(engine: Engine, settings: Settings) -> Image:
    """Return `TFCI_DOCKER_IMAGE`, which is pulled or built first if that is asked for."""
    image = settings.container.image
    if settings.container.rebuild:
        options = [*engine.build_options, f"--tag={image}", *settings.container.rebuild_args]
        engine.call("build", *options, cwd=settings.root, timeout=_TIME_LIMIT)
    elif settings.container.pull or not _image_id(engine, image):
        engine.call("pull", *engine.build_options, "--", image, timeout=_TIME_LIMIT)
    # In Docker's containerd store, the id also covers a note of when the image was built. So it
    # changes with every build, even with one that changed nothing.
    found = json.loads(engine.call("image", "inspect", "--", image))[0]
    content = fingerprint(*(found.get(key) for key in ("Architecture", "RootFS", "Config")))
    return Image(found["Id"], content)


def _image_id(engine: Engine, image: str) -> str:
    try:
        return engine.call("image", "inspect", "--format={{.Id}}", "--", image)
    except MachineError:
        return ""


def _rootfs(sysroot: Path) -> bytes:
    recipe = json.loads((resources.IMAGE_RECIPE / "rootfs.json").read_bytes())
    links: dict[str, str] = recipe["links"]
    files = {name: text.encode() for name, text in recipe["files"].items()}
    for pattern in recipe["from_sysroot"]:
        for source in sysroot.glob(pattern):
            name = str(source.relative_to(sysroot))
            if source.is_symlink():
                links.setdefault(name, source.resolve().name)
            elif source.is_file():
                files[name] = source.read_bytes()
    scratch = recipe["scratch_folders"]
    folders = {str(parent) for name in (*files, *links, *scratch) for parent in Path(name).parents}
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name in sorted({*folders, *scratch, *links, *files} - {"."}):
            entry = tarfile.TarInfo(name)
            entry.mode = 0o1777 if name in scratch else 0o755
            if name in links:
                entry.type, entry.linkname = tarfile.SYMTYPE, links[name]
            elif name in files:
                entry.size = len(files[name])
            else:
                entry.type = tarfile.DIRTYPE
            archive.addfile(entry, io.BytesIO(files.get(name, b"")))
    return stream.getvalue()
