"""Runs the jobs of a workflow here. Shell steps really run; what the service does is imitated."""

import json
import os
import re
import shutil
import subprocess
import sys

import yaml

from harness import CACHE, Project, clean_environ
from publisher import write_signer
from support import REPO
from tfci.base.cache import Cache
from tfci.base.files import remove_tree

PYPI = "https://upload.pypi.org/legacy/"
ACTION = "OWNER/tfci@COMMIT"
# twine mints a token for no index but PyPI and TestPyPI, so the one on loopback passes for the latter.
_UPLOAD = """import os, sys, twine.utils
twine.utils.TEST_REPOSITORY = os.environ["TFCI_ARTIFACT_FINAL_PYPI_URL"]
from tfci.cli.main import main
sys.exit(main())"""


def example(page):
    """Return the one YAML block of a page in docs/."""
    (text,) = re.findall(r"^```yaml\n(.*?)^```", (REPO / "docs" / page).read_text(), re.S | re.M)
    return text


class Machine:
    """Each job finds a fresh clone at the same path, and no result of an earlier one."""

    def __init__(self, origin, index):
        folder = CACHE.root / "services" / type(self).__name__
        self.folder, self.origin, self.index = folder, origin, index
        for name in ("caches", "installs"):
            remove_tree(folder / name)
        self.workspace, self.home = folder / "workspace", folder / "home"
        self.cache = Cache(self.home / ".cache" / "tfci")
        self.records, self.restored = {}, 0
        folder.mkdir(parents=True, exist_ok=True)
        self.bin = write_signer(folder / "bin")
        # Installing is only noted. tfci is this checkout, as it is for the Action.
        for name in ("sudo", "apt-get", "pip", "pipx"):
            self._script(self.bin / name, f'echo {name} "$@" >>"{folder}/installs"')
        self.action = folder / "action"
        for path in (self.bin / "tfci", self.action / "ci" / "tfci.sh"):
            upload = f'PYTHONPATH="{REPO}/ci" exec "{sys.executable}" -c \'{_UPLOAD}\' "$@"'
            self._script(path, f'[ "$1" = upload ] && {upload}\nexec "{REPO}/ci/tfci.sh" "$@"')

    def _script(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)

    def reset(self):
        """The toolchain is put aside for the next job, as it is no result and takes long."""
        self._move_toolchain(self.cache.root, self.folder / "installed")
        for path in (self.cache.root, self.workspace):
            remove_tree(path)
        self.workspace.mkdir()

    def check_out(self):
        subprocess.run(["git", "clone", "--quiet", self.origin, self.workspace], check=True)
        self._move_toolchain(self.folder / "installed", self.cache.root)

    def _move_toolchain(self, source, target):
        for part in ("toolchains", "packages", "host"):
            if (source / part).exists():
                target.mkdir(parents=True, exist_ok=True)
                (source / part).rename(target / part)

    def shell(self, script, env, *, cwd="."):
        if env.get("TFCI_ARTIFACT_FINAL_PYPI_URL") == PYPI:
            env = env | self.index.variables | self.index.login
        assert PYPI not in [script, *env.values()]
        own = {"PATH": f"{self.bin}:{os.environ['PATH']}", "HOME": self.home}
        own |= {"TFCI_CACHE_DIR": None, "XDG_CACHE_HOME": None}
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", script],
            cwd=self.workspace / cwd,
            env=clean_environ(**own | env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, script + done.stdout + done.stderr
        if "upload" not in script + env.get("COMMAND", ""):
            for record in self.workspace.glob("build_output/*/run.json"):
                self.records[record.parent.name] = json.loads(record.read_bytes())

    def copy(self, paths, saved, *, back=False):
        """Save these folders under `saved`, or bring them back."""
        for name in paths:
            here = self.workspace / name.replace("~", str(self.home))
            there = saved / here.relative_to(self.folder)
            source, target = (there, here) if back else (here, there)
            if source.exists():
                self.restored += back and here.name == "store"
                shutil.copytree(source, target, dirs_exist_ok=True)


class GitHub(Machine):
    def run(self, text, *, ref):
        workflow = yaml.safe_load(text)
        self.records, needs = {}, {}
        remove_tree(self.folder / "artifacts")
        kind = "tag" if ref.startswith("refs/tags/") else "branch"
        sha = Project(self.origin).git("rev-parse", "HEAD")
        known = {"github": {"ref": ref, "ref_type": kind, "sha": sha}, "needs": needs}
        known["vars"] = {"TFCI_SOURCE": str(REPO)}
        for name, job in workflow["jobs"].items():
            if not evaluate(job.get("if", "1"), known):
                continue
            rows = job.get("strategy", {}).get("matrix", {}).get("build")
            for row in evaluate(rows.strip("${ }"), known) if rows else [None]:
                self.reset()
                values, posts = known | {"matrix": {"build": row}, "steps": {}}, []
                env = fill(workflow.get("env", {}), values) | {"GITHUB_REF_TYPE": kind}
                self._steps(job["steps"], values, env, posts)
                for paths, saved in posts:
                    self.copy(paths, saved)
                needs[name] = {"outputs": fill(job.get("outputs", {}), values)}

    def _steps(self, steps, values, outer, posts):
        for step in steps:
            if evaluate(step.get("if", "1"), values):
                env = outer | fill(step.get("env", {}), values)
                outputs = self._step(step, fill(step.get("with", {}), values), values, env, posts)
                values["steps"][step.get("id")] = {"outputs": outputs}

    def _step(self, step, given, values, env, posts):
        if "run" in step:
            output = self.folder / "output"
            output.write_text("")
            env = env | {"GITHUB_OUTPUT": output, "GITHUB_ACTION_PATH": self.action}
            self.shell(step["run"], env, cwd=step.get("working-directory", "."))
            return dict(line.split("=", 1) for line in output.read_text().splitlines())
        if step["uses"] == ACTION:
            action = yaml.safe_load((REPO / "action.yml").read_text())
            assert given.keys() <= action["inputs"].keys()
            inputs = {name: each["default"] for name, each in action["inputs"].items()} | given
            inner = values | {"inputs": inputs, "steps": {}}
            self._steps(action["runs"]["steps"], inner, env, posts)
            return fill({name: each["value"] for name, each in action["outputs"].items()}, inner)
        name, artifacts = step["uses"].partition("@")[0], self.folder / "artifacts"
        if name == "actions/checkout":
            self.check_out()
        elif name == "actions/cache":
            assert given["key"].startswith(given["restore-keys"])
            paths, saved = given["path"].split(), self.folder / "caches" / given["restore-keys"]
            if given.get("lookup-only") != "true":
                self.copy(paths, saved, back=True)
            posts.append((paths, saved))
        elif name == "actions/upload-artifact":
            hidden = shutil.ignore_patterns(".*")
            source = self.workspace / given["path"].strip()
            shutil.copytree(source, artifacts / given["name"], ignore=hidden)
        else:
            assert (name, given["merge-multiple"]) == ("actions/download-artifact", "True")
            for artifact in artifacts.iterdir():
                target = self.workspace / given.get("path", ".")
                shutil.copytree(artifact, target, dirs_exist_ok=True)
        return {}


def fill(table, values):
    def text(match):
        value = evaluate(match[1], values)
        return json.dumps(value) if isinstance(value, bool) else value

    return {name: re.sub(r"\$\{\{ (.*?) }}", text, str(value)) for name, value in table.items()}


def evaluate(expression, values):
    """Know as much of GitHub's expressions as our workflows use."""

    def get(value, path):
        name, _, rest = path.partition(".")
        if name == "*":
            return [get(item, rest) for item in value]
        return get(value.get(name, ""), rest) if rest else value.get(name, "")

    code = expression.replace("&&", "and").replace("||", "or")
    code = re.sub(r"(fromJSON\(.*?\))\.([\w.*]+)", r"get(\1, '\2')", code)
    code = re.sub(rf"\b(?:{'|'.join(values)})\.[\w.-]+", r"get(values, '\g<0>')", code)
    functions = {"fromJSON": json.loads, "startsWith": str.startswith, "always": lambda: True}
    functions |= {"join": lambda items, between: between.join(items), "get": get}
    return eval(code, {**functions, "values": values})


class GitLab(Machine):
    def __init__(self, origin, index):
        super().__init__(origin, index)
        self.cache = Cache(self.workspace / ".tfci-cache")

    def run(self, text, *names):
        pipeline = yaml.safe_load(text.replace("/tmp/", f"{self.folder}/"))
        self.records, artifacts = {}, self.folder / "artifacts"
        remove_tree(artifacts)
        for name in names:
            job = pipeline.get(pipeline[name].get("extends"), {}) | pipeline[name]
            total = job.get("parallel", 1)
            for number in range(1, total + 1):
                self.reset()
                self.check_out()
                env = {"CI_NODE_INDEX": number, "CI_NODE_TOTAL": total, "SOURCE_OF_TFCI": REPO}
                for key, value in (pipeline["variables"] | job["variables"]).items():
                    env[key] = value.replace("$CI_PROJECT_DIR", str(self.workspace))
                cached = job.get("cache", {}).get("paths", []), self.folder / f"caches/{number}"
                self.copy(*cached, back=True)
                if job["stage"] == "publish":
                    self.copy(["build_output"], artifacts, back=True)
                parts = ("before_script", "script", "after_script")
                self.shell("\n".join(line for part in parts for line in job.get(part, [])), env)
                self.copy(*cached)
                self.copy(job.get("artifacts", {}).get("paths", []), artifacts)
