"""The version's suffix."""

from __future__ import annotations

import time
from collections.abc import Mapping

from tfci.base.errors import UsageError
from tfci.base.git import describe_source
from tfci.settings import Settings


def version_suffix(settings: Settings, environ: Mapping[str, str]) -> str:
    """A nightly takes the commit's date, so that all machines of a matrix agree, at any hour."""
    suffix = settings.wheel.version_suffix
    if not settings.wheel.nightly:
        return suffix
    public, plus, local = suffix.partition("+")
    if ".dev" in public:
        raise UsageError(
            f"TFCI_VERSION_SUFFIX={suffix} has a .dev part, and a nightly would add another.",
            hint="Drop that part, or turn TFCI_NIGHTLY_UPDATE_VERSION_ENABLE off.",
        )
    epoch = environ.get("SOURCE_DATE_EPOCH", "")
    when = (
        int(epoch)
        if epoch.isdigit()
        else describe_source(settings.root, environ, output_dir=settings.output_dir).timestamp
    )
    return f"{public}.dev{time.strftime('%Y%m%d', time.gmtime(when or None))}{plus}{local}"
