"""Judges by names alone which of a wheel's requirements may provide an import."""

from __future__ import annotations

import functools
import re

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tfci.audit.check_metadata import requirements
from tfci.audit.python import standard_library
from tfci.audit.python.targets import Target, spell
from tfci.audit.wheel import Wheel

# Well-known imports whose name is no part of their project's name.
_PROJECTS = {
    "Crypto": "pycryptodome",
    "Cryptodome": "pycryptodomex",
    "MySQLdb": "mysqlclient",
    "OpenGL": "pyopengl",
    "PIL": "pillow",
    "_distutils_hack": "setuptools",
    "bs4": "beautifulsoup4",
    "bson": "pymongo",
    "cairo": "pycairo",
    "cv2": "opencv",
    "distutils": "setuptools",
    "dns": "dnspython",
    "fitz": "pymupdf",
    "gi": "pygobject",
    "google": "protobuf",
    "gridfs": "pymongo",
    "mpl_toolkits": "matplotlib",
    "objc": "pyobjc",
    "pkg_resources": "setuptools",
    "pylab": "matplotlib",
    "pythoncom": "pywin32",
    "pywintypes": "pywin32",
    "pywt": "pywavelets",
    "skimage": "scikitimage",
    "sklearn": "scikitlearn",
}
# What common requirements have long brought along. Those that bring nothing are listed too.
_BRINGS = {
    "beautifulsoup4": "soupsieve",
    "boto3": "botocore dateutil jmespath s3transfer urllib3",
    "botocore": "dateutil jmespath urllib3",
    "cryptography": "cffi",
    "fastapi": "pydantic starlette typing_extensions",
    "flask": "click itsdangerous jinja2 markupsafe werkzeug",
    "google-api-core": "google grpc grpc_status proto requests urllib3",
    "httpx": "anyio certifi httpcore idna",
    "jinja2": "markupsafe",
    "jupyter-server": "jinja2 jupyter_client jupyter_core tornado traitlets",
    "langchain-core": "langsmith pydantic typing_extensions yaml",
    "matplotlib": "PIL numpy packaging",
    "opentelemetry-api": "typing_extensions",
    "pandas": "dateutil numpy",
    "pydantic": "annotated_types pydantic_core typing_extensions",
    "pytest": "packaging pluggy",
    "scikit-learn": "joblib numpy scipy",
    "scipy": "numpy",
}
_BRINGS_ONLY = {
    "click": "colorama",
    "python-dateutil": "six",
    "requests": "certifi charset_normalizer idna urllib3",
    **dict.fromkeys(("attrs", "certifi", "colorama", "idna", "lxml", "markupsafe", "numpy"), ""),
    **dict.fromkeys(("packaging", "pillow", "pytz", "pyyaml", "six", "tomli"), ""),
    "typing-extensions": "",
}
_MARKER_SYSTEMS = {
    "linux": ("posix", "Linux"),
    "darwin": ("posix", "Darwin"),
    "win32": ("nt", "Windows"),
}
# A marker about any of these may hold for some user, so the requirement counts as installed.
_OPEN_MARKER = re.compile(r"implementation|platform_(machine|release|version)")


class Providers:
    def __init__(self, wheel: Wheel) -> None:
        self._project, self._version = wheel.name, wheel.version
        self._about = _letters(f"{wheel.name} {wheel.metadata.get('summary', '')}")
        self._requirements = requirements(wheel)
        self.installed = functools.cache(self._installed)

    def _installed(self, target: Target) -> list[Requirement]:
        """Return what an installer adds to the wheel there, if no extra is asked for."""
        return [item for item in self._requirements if _applies(item, target)]

    def is_installed(self, module: str, target: Target) -> bool:
        return any(
            _may_provide(item.name, module) or module in _brought_by(item)
            for item in self.installed(target)
        )

    def may_bring_more(self, target: Target) -> bool:
        """Whether a requirement may have requirements of its own that are not known here."""
        return any(
            item.extras or canonicalize_name(item.name) not in _BRINGS_ONLY
            for item in self.installed(target)
        )

    def is_add_on_to(self, module: str) -> bool:
        """Whether the project's name or summary says that it is for users of that package."""
        name = _PROJECTS.get(module, _letters(module)).rstrip("0123456789")
        return len(name) > 2 and name in self._about

    def is_in_extra(self, module: str) -> bool:
        return any(
            _is_extra(item) and _may_provide(item.name, module) for item in self._requirements
        )

    def is_named(self, module: str) -> bool:
        return any(_may_provide(item.name, module) for item in self._requirements)

    def may_fill_namespace(self, module: str) -> bool:
        """Whether another distribution may hold this member of a namespace package."""
        top = module.partition(".")[0]
        if canonicalize_name(top) == self._project and top not in standard_library.TOP_NAMES:
            return self.may_share_package(module)
        # A namespace such as `google` is shared, and mostly is a part of each sharer's name.
        return bool(self._requirements) or _letters(top) in _letters(self._project)

    def may_share_package(self, module: str) -> bool:
        """Whether a requirement is named like a further part of this module's top-level package."""
        return bool(self._relatives(module))

    def shares_package(self, module: str) -> bool:
        """The same, where it is released in step, as pyside6-addons is, or is named for the module."""
        inner = module.split(".")[1:]
        return any(
            str(item.specifier) == f"=={self._version}"
            or any(_letters(part) in _letters(item.name) for part in inner)
            for item in self._relatives(module)
        )

    def _relatives(self, module: str) -> list[Requirement]:
        top, last = canonicalize_name(module.partition(".")[0]), _letters(module.rpartition(".")[2])
        return [
            item
            for item in self._requirements
            if f"-{top}-" in f"-{canonicalize_name(item.name)}-"
            if canonicalize_name(item.name) != self._project
            if not _is_extra(item) or last in _letters(item.name)
        ]


def _brought_by(requirement: Requirement) -> list[str]:
    name = canonicalize_name(requirement.name)
    return (_BRINGS.get(name) or _BRINGS_ONLY.get(name, "")).split()


def _is_extra(requirement: Requirement) -> bool:
    return "extra " in str(requirement.marker or "")


def _applies(requirement: Requirement, target: Target) -> bool:
    marker = requirement.marker
    if marker is None:
        return True
    if _OPEN_MARKER.search(str(marker)) or not target.system:
        return not _is_extra(requirement)
    os_name, system = _MARKER_SYSTEMS[target.system]
    environment = {
        "extra": "",
        "os_name": os_name,
        "platform_system": system,
        "sys_platform": target.system,
        "python_version": spell(target.python),
        "python_full_version": f"{spell(target.python)}.99",
    }
    try:
        return marker.evaluate(environment)
    except (ValueError, LookupError):
        return True


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())


@functools.lru_cache(4096)
def _may_provide(project: str, module: str) -> bool:
    """PyYAML gives yaml, python-dateutil gives dateutil, and pytest gives _pytest."""
    top = module.partition(".")[0]
    name, wanted = _letters(project), _letters(top)
    if top.startswith("win32") or top in _PROJECTS:
        wanted_too = _PROJECTS.get(top, "pywin32")
        if wanted_too in name:
            return True
    return wanted in name or (len(name) > 2 and name.removeprefix("py") in wanted)
