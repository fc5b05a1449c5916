import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    ("missing", "command", "extra"),
    [
        ("gradio", "monet demo", "demo"),
        ("gradio", "app", "demo,research"),
        ("scipy", "eval.study report votes", "eval"),
        ("datasets", "puzzles photos -o out", "research"),
    ],
)
def test_a_command_names_the_extra_that_it_lacks(missing, command, extra):
    module, *arguments = command.split()
    script = (
        f"import runpy, sys; sys.modules[{missing!r}] = None; runpy.run_module({module!r}, None, '__main__')"
    )
    ran = subprocess.run(
        [sys.executable, "-c", script, *arguments],
        cwd=Path(__file__).parents[3],
        capture_output=True,
        text=True,
    )
    assert (ran.returncode, ran.stderr.count("\n")) == (1, 1)
    assert missing in ran.stderr and f"pip install -e '.[{extra}]'" in ran.stderr
