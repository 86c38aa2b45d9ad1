"""A script that was written against the first release still runs."""

import runpy
from pathlib import Path


def test_the_script_of_release_0_1_runs(library):
    script = runpy.run_path(str(Path(__file__).parents[1] / "frozen" / "v0_1" / "package.py"))
    script["check_release"](library.put, library.get, writable=library.name != "jax")
