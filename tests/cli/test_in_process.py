"""The other tests trust that a command in their own process behaves like one in a new process."""

import logging
import os
import sys
from pathlib import Path

import psutil
from hydra.core.hydra_config import HydraConfig
from support import QUICK, cli, write_files


def state():
    logs = logging.root.handlers[:], logging.root.level
    return Path.cwd(), sys.argv[:], sys.path[:], dict(os.environ), logs, HydraConfig.initialized()


def test_a_command_leaves_no_trace_and_what_bypasses_python_is_captured(folder):
    plug_in = """
        import os

        os.write(2, os.environ["WORD"].encode())

        def f(band):
            return band[:, 0]
    """
    write_files(folder, {"own/loud.py": plug_in, "conf/feature/loud.yaml": "_target_: own.loud.f"})
    cli(folder, *QUICK)  # the first one imports libraries, which set variables
    before = state()
    for word in ("first", "second"):
        assert cli(folder, "feature=loud", *QUICK, env={"WORD": word}).stderr == word
    assert state() == before
    assert not {"own", "own.loud"} & set(sys.modules)


def test_commands_share_one_helper_process(folder):
    cli(folder, *QUICK)
    children = set(psutil.Process().children())
    cli(folder, *QUICK)
    cli(folder, "report")
    assert set(psutil.Process().children()) == children
