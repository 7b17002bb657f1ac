"""Run code in the tests' own process, as if it had one to itself."""

import logging
import os
import sys
import tempfile
import warnings
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout
from functools import cache
from pathlib import Path
from subprocess import CompletedProcess
from unittest.mock import patch

from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig

from parity_bench.config.modules import is_installed
from parity_bench.tracker import process
from parity_bench.tracker.location import VARIABLE

_CHECKOUT = Path(__file__).resolve().parents[1]
# Only the MLflow processes that start in here print to the captured stream, so they are kept apart.
# Another environment would replace the usual one, which takes seconds to start again.
_usual_helpers, _other_helpers = [], []


@contextmanager
def as_a_process(folder, arguments, env=None):
    """Yields a `CompletedProcess`, which is filled in when the block ends or calls `sys.exit`."""
    done = CompletedProcess(arguments, returncode=0)
    helpers = _other_helpers if env and VARIABLE in env else _usual_helpers
    with (
        chdir(folder),
        patch.dict(os.environ, env or {}),
        patch.object(sys, "argv", list(arguments)),
        patch.object(process, "_idle", helpers),
        patch.object(GlobalHydra.instance(), "hydra", None),
        patch.object(HydraConfig.instance(), "cfg", None),
        _own_imports(),
        _own_logging(),
        _captured(1, redirect_stdout) as stdout,
        _captured(2, redirect_stderr) as stderr,
    ):
        try:
            yield done
        except SystemExit as stop:
            done.returncode = stop.code or 0
    done.stdout = _text_of(stdout)
    done.stderr = _text_of(stderr)


@contextmanager
def _own_imports():
    """Forget the plug-ins afterwards. Libraries and the package stay, which is the saving."""
    before = set(sys.modules)
    # Bytecode would hide an edit that keeps a file's size and falls in the same second.
    with patch.object(sys, "path", list(sys.path)), patch.object(sys, "dont_write_bytecode", True):
        try:
            yield
        finally:
            for name in [name for name in set(sys.modules) - before if _is_plug_in(name)]:
                del sys.modules[name]


def _is_plug_in(name):
    spec = getattr(sys.modules[name], "__spec__", None)
    if spec is None:
        return False
    places = [spec.origin] if spec.has_location else spec.submodule_search_locations or []
    paths = [Path(place).resolve() for place in places]
    return any(not is_installed(path) and not path.is_relative_to(_CHECKOUT) for path in paths)


@contextmanager
def _own_logging():
    """Logs and warnings go to stderr as in a new process, and not to pytest."""
    level = logging.root.level
    with patch.object(logging.root, "handlers", []), warnings.catch_warnings():
        warnings.resetwarnings()
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        warnings.filterwarnings("default", category=DeprecationWarning, module="__main__")
        warnings.showwarning = _print_warning
        try:
            yield
        finally:
            logging.captureWarnings(False)
            logging.root.setLevel(level)
            for handler in logging.root.handlers:
                handler.close()


def _print_warning(message, category, filename, lineno, file=None, line=None):
    sys.stderr.write(warnings.formatwarning(message, category, filename, lineno, line))


@contextmanager
def _captured(descriptor, redirect):
    """Send a stream to a file, with what child processes write to it."""
    file = _file_for(descriptor)
    file.seek(0)
    file.truncate()
    with ExitStack() as stack:
        original = os.dup(descriptor)
        stack.callback(os.close, original)
        stack.callback(os.dup2, original, descriptor)
        stack.callback(file.flush)
        os.dup2(file.fileno(), descriptor)
        stack.enter_context(redirect(file))
        yield file


@cache
def _file_for(descriptor):
    """One file for all commands, since an MLflow process keeps the stream that it started with."""
    return tempfile.TemporaryFile("w+", buffering=1, encoding="utf-8")


def _text_of(file):
    file.seek(0)
    return file.read()
