import ast
import re
import site as python_site
import subprocess
import sys
import sysconfig
import tomllib
import venv
import zipfile
from importlib.metadata import packages_distributions
from pathlib import Path

from tests.support.runs import ROOT, Folder

PIP = [sys.executable, "-m", "pip", "--quiet", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-index"]


def run(*command, cwd):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=180)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_wheel_works_outside_the_checkout(checkout, site, tmp_path):
    sources = {path for path in (checkout / "batchscraper").rglob("*") if path.is_file()}
    run(*PIP, "wheel", *OFFLINE, "--no-build-isolation", checkout, cwd=tmp_path)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as built:
        assert sources - {checkout / name for name in built.namelist()} == set()

    venv.create(home := tmp_path / "venv", symlinks=sys.platform != "win32")
    paths = sysconfig.get_paths("venv", {"base": home, "platbase": home})
    python, command = (Path(paths["scripts"], name) for name in ("python", "batchscraper"))
    run(*PIP, "--python", python, "install", *OFFLINE, "--no-compile", wheel, cwd=tmp_path)
    # Our dependencies, but not the editable install: .pth files do not nest.
    Path(paths["purelib"], "dependencies.pth").write_text("\n".join(python_site.getsitepackages()))

    (empty := tmp_path / "empty").mkdir()
    found = run(python, "-c", "import batchscraper; print(batchscraper.__file__)", cwd=empty)
    assert Path(found).is_relative_to(home)
    run(command, "demo", cwd=empty)
    assert "success" in Folder(empty / "output/demo").outcomes
    run(command, "run", site.url("/a"), "--out", "out", cwd=empty)
    assert Folder(empty / "out").outcomes == ["success"]


def canonical(name):
    return re.sub(r"[-_.]+", "-", re.match(r"[\w.-]+", name)[0]).lower()


def imported_names():
    for path in (ROOT / "batchscraper").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module.partition(".")[0]


def test_what_is_imported_is_declared_and_the_reverse():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    extras = project["optional-dependencies"]
    required = [*project["dependencies"], *extras["service"], *extras["parquet"]]
    declared = set(map(canonical, required))
    distributions = packages_distributions()
    # One of backports.zstd and compression.zstd is missing on any Python.
    own = {"batchscraper", "backports", "compression", *sys.stdlib_module_names}
    providers = {
        name: set(map(canonical, distributions.get(name, [])))
        for name in set(imported_names()) - own
    }
    assert {name for name, found in providers.items() if not found & declared} == set()
    # uvloop is named in a setting, and Starlette reads forms with python-multipart.
    indirect = {"backports-zstd", "uvloop", "python-multipart"}
    assert declared - set().union(*providers.values()) == indirect
