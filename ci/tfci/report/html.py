"""`index.html`: one file with no script, no link to another file and nothing to fetch."""

from __future__ import annotations

from pathlib import Path

import jinja2
from markupsafe import Markup

from tfci.base.files import fingerprint, write_text
from tfci.base.sizes import format_size
from tfci.base.text import count, format_seconds, printable, shorten
from tfci.engine import facts
from tfci.engine.record import RunRecord
from tfci.report import treemap
from tfci.report.critical_path import critical_path
from tfci.report.logs import LogReader

_HERE = Path(__file__).parent


def write(record: RunRecord, run_dir: Path, *, cache_dir: Path | None = None) -> Path:
    """Write the page. Compiling its template takes most of the time, unless `cache_dir` has it."""
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        loader=jinja2.FileSystemLoader(_HERE),
        bytecode_cache=_template_cache(cache_dir) if cache_dir else None,
    )
    environment.filters.update(time=format_seconds, size=format_size, count=count, shorten=shorten)
    page = environment.get_template("page.html.jinja").render(
        run=record,
        run_dir=run_dir,
        facts=facts,
        treemap=treemap,
        critical=critical_path(record.steps),
        logs=LogReader(record, run_dir),
        span=max([record.seconds, 1e-3, *(step.start + step.seconds for step in record.steps)]),
        style=Markup((_HERE / "page.css").read_text(encoding="utf-8")),
    )
    path = run_dir / "index.html"
    # Markup is escaped by now, and what `printable` drops or adds holds none.
    write_text(path, printable(page))
    return path


def _template_cache(folder: Path) -> jinja2.BytecodeCache:
    folder.mkdir(parents=True, exist_ok=True)
    # jinja2 notices a changed template, but not a change in itself or in its options.
    key = fingerprint(Path(__file__).read_bytes(), Path(jinja2.__file__).read_bytes())
    return jinja2.FileSystemBytecodeCache(str(folder), f"{key}-%s.jinja")
