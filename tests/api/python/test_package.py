"""The package as a promise: its manual, its names and what importing it costs."""

import inspect
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

import linernotes

ROOT = Path(__file__).parents[3]
MANUAL = (ROOT / "docs" / "python.md").read_text("utf-8")


def test_the_examples_of_the_manual_run(small_hetrec, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small_hetrec.rename("hetrec2011-lastfm-2k")
    examples, names = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL), {}
    for example in examples:
        exec(example, names)
    assert names["engine"].recommend("ann").items[0].label == "Neu!"


def test_the_manual_has_every_public_name_method_and_argument():
    kinds = linernotes.Store, linernotes.Engine
    methods = [each for kind in kinds for name, each in vars(kind).items() if name[0] != "_"]
    functions = linernotes.open, linernotes.fit, *methods
    arguments = {name for each in functions for name in inspect.signature(each).parameters}
    promised = {*linernotes.__all__, *(each.__name__ for each in methods), *arguments} - {"self"}
    code = " ".join(re.findall(r"```.*?```|`.*?`", MANUAL, re.DOTALL))
    assert promised - set(re.findall(r"\w+", code)) == set()


def test_importing_it_loads_nothing_heavy():
    folder = ROOT / "api" / "python"
    assert Path(linernotes.__file__).parents[1] == folder
    loaded = subprocess.check_output(
        [sys.executable, "-c", "import sys, linernotes; print(*sys.modules)"],
        env=os.environ | {"PYTHONPATH": f"{ROOT}{os.pathsep}{folder}"},
        text=True,
    )
    assert set(loaded.split()) & {"numpy", "scipy", "rdflib", "pyoxigraph", "typer"} == set()


def test_the_wheel_has_it_once_at_the_top_and_marked_as_typed(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
    assert {"linernotes/__init__.py", "linernotes/py.typed", "api/cli/main.py"} <= set(names)
    assert [name for name in names if name.startswith("api/python")] == []
