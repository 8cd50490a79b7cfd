"""Runs one benchmark, or all of them: `python -m benchmarks [NAME [ARGUMENT...]]`."""

import ast
import os
import subprocess
import sys
from pathlib import Path

GROUPS = {
    "accuracy": "artist_accuracy artist_tuning track_accuracy playlist_accuracy papers tag_data "
    "enrichment property_weights background_size fold_in newcomers panel explanations sentences",
    "speed": "household long_commands all_calls latency scrobbling background library names als "
    "playlist_scale cluster remote shacl",
    "reliability": "kills soak untidy_library",
}
GROUP_OF = {name: group for group, names in GROUPS.items() for name in names.split()}
ONLY_BY_NAME = "remote", "shacl", "sentences", "untidy_library"
"""The first needs a server's address, the second 20 GB of memory, and the others a reader."""
SLOWING_BLAS = "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"


def summary(name):
    """Return the first line of a benchmark's docstring, without importing its libraries."""
    source = Path(__file__).parent / GROUP_OF[name] / f"{name}.py"
    return ast.get_docstring(ast.parse(source.read_text("utf-8"))).splitlines()[0]


def usage():
    lines = [__doc__]
    for group, names in GROUPS.items():
        lines += ["", f"{group}:", *(f"  {name:<18} {summary(name)}" for name in names.split())]
    return "\n".join(lines)


def run(name, *arguments):
    """Run a benchmark in a process of its own, and return its exit status."""
    print(f"\n== {name}", flush=True)
    unset = SLOWING_BLAS if name == "als" else ()
    environment = {key: value for key, value in os.environ.items() if key not in unset}
    module = f"benchmarks.{GROUP_OF[name]}.{name}"
    return subprocess.call([sys.executable, "-m", module, *arguments], env=environment)


def main(name=None, *arguments):
    if name is None:
        failed = [each for each in GROUP_OF if each not in ONLY_BY_NAME and run(each)]
        return f"Failed: {', '.join(failed)}" if failed else 0
    if name in ("-h", "--help"):
        return print(usage())
    if name not in GROUP_OF:
        return f"There is no benchmark {name}.\n{usage()}"
    return run(name, *arguments)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
