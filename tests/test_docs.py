"""The manual's examples, today's and the released ones. Those of the how-to pages run in full.

Python programs run against an installed wheel. Plain commands run in this process, which saves
seconds on each, so one test shows that the wheel holds the same files and that its command works.
"""

import doctest
import re
import shlex
import subprocess
import sys
import sysconfig
import tarfile
import venv
import zipfile
from importlib import import_module

import pytest
from support import ROOT, SWEEP, cli, code_blocks

from parity_bench.cli.arguments import COMMANDS, parse
from parity_bench.config.cache import JobCache
from parity_bench.config.compose import Composer
from parity_bench.config.grid import expand
from parity_bench.config.job import Job
from parity_bench.tracker.location import QUIET_MLFLOW

PAGES = ["README.md", *(f"docs/{path.name}" for path in sorted(ROOT.glob("docs/*.md")))]
HOW_TO = ("tutorial", "own-task", "plug-ins", "signals", "recordings", "files", "python")
FOLLOWED = [f"docs/{name}.md" for name in HOW_TO]
RELEASED = "tests/released/manual-"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """The bin folder of an environment with the wheel, which borrows this one's dependencies."""
    home = tmp_path_factory.mktemp("installed")
    quietly = {"check": True, "capture_output": True}
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", "-o", home, ROOT], **quietly)
    with tarfile.open(next(home.glob("*.tar.gz"))) as source:
        assert not [name for name in source.getnames() if re.search("mlruns|multirun|venv", name)]
    venv.create(home / "env", symlinks=True)
    pip = [sys.executable, "-m", "pip", "--python", home / "env/bin/python", "install"]
    subprocess.run([*pip, "--no-deps", "--no-index", next(home.glob("*.whl"))], **quietly)
    (packages,) = home.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    return home / "env/bin"


def shell(installed, folder, script):
    env = {"PATH": f"{installed}:/usr/bin:/bin", "HOME": str(folder.parent)} | QUIET_MLFLOW
    env["MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR"] = "false"
    done = subprocess.run(
        ["/bin/sh", "-ec", script], cwd=folder, env=env, capture_output=True, text=True
    )
    own = [line for line in done.stderr.splitlines() if "WARNING mlflow.sklearn" not in line]
    assert (done.returncode, own) == (0, []), script
    return done.stdout


def plain_commands(folder, script):
    """The arguments of each line, or None if the script does more than call parity-bench."""
    lines = script.replace("\\\n", "").splitlines()
    if not all(re.fullmatch(r"parity-bench( [^|<>&;$`]*)?", line) for line in lines):
        return None
    commands = []
    for line in lines:
        # A real shell splits the words, so that a missing quote fails as it would for a reader.
        words = subprocess.check_output(f"printf '%s\\n' {line}", shell=True, cwd=folder, text=True)
        commands.append(words.splitlines()[1:])
    return commands


def follow(installed, folder, page):
    """Do what the page says. A block that starts with a file's name is saved under it."""
    printed = ""
    for language, text in code_blocks(page, "sh|python|yaml"):
        if named := re.match(r"# (\S+\.\w+)\n", text):
            (folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (folder / named[1]).write_text(text)
        elif language == "sh" and (commands := plain_commands(folder, text)):
            for words in commands:
                done = cli(folder, *words)
                assert done.stderr == "", words
                printed += done.stdout
        else:
            script = text if language == "sh" else f"python -c {shlex.quote(text)}"
            printed += shell(installed, folder, script)
    return printed


@pytest.mark.xdist_group("installed")
def test_the_tutorial(installed, tmp_path):
    printed = follow(installed, tmp_path, "docs/tutorial.md")
    assert "84.26 [82.60, 85.79]" in printed
    assert "Whole width" in printed


@pytest.mark.xdist_group("installed")
def test_the_wheel_holds_every_file_and_its_command_works(installed, tmp_path):
    places = {"parity_bench": "parity_bench", "hydra_plugins": "hydra_plugins"}
    places["conf"] = "parity_bench/conf"
    with zipfile.ZipFile(next(installed.parents[1].glob("*.whl"))) as wheel:
        for source, target in places.items():
            for path in (ROOT / source).rglob("*"):
                if path.is_file() and not path.match("__pycache__/*") and not path.match(".*"):
                    name = f"{target}/{path.relative_to(ROOT / source)}"
                    assert wheel.read(name) == path.read_bytes()
    script = f"parity-bench {shlex.join(SWEEP)}\nparity-bench report"
    assert "84.26 [82.60, 85.79]" in shell(installed, tmp_path, script)
    assert (tmp_path / "reports/report.html").exists()
    where = "python -c 'from parity_bench.options.files import CONF; print(CONF)'"
    assert shell(installed, tmp_path, where).startswith(str(installed.parent))


@pytest.mark.xdist_group("installed")
@pytest.mark.parametrize(
    ("page", "words"),
    [
        ("own-task", "No range shift"),
        ("signals", "Group: subject"),
        ("recordings", "(125 to 250 Hz)"),
        ("files", "2 classes and 20 groups"),
        ("python", "['smooth' 'rough']"),
    ],
)
def test_a_how_to_page(installed, tmp_path, page, words):
    assert words in follow(installed, tmp_path, f"docs/{page}.md")


@pytest.mark.xdist_group("installed")
def test_the_plug_ins_page(installed, tmp_path):
    printed = follow(installed, tmp_path, "docs/plug-ins.md")
    assert re.search(r"^remainders +halves .*\d\d\.\d\d", printed, re.MULTILINE)


@pytest.mark.xdist_group("installed")
@pytest.mark.parametrize(
    ("release", "name", "pattern"),
    [
        ("0.1.0", "tutorial", r"84\.26 \[82\.60, 85\.79\]"),
        ("0.1.0", "own-task", "halves"),
        ("0.2.0", "tutorial", r"84\.26 \[82\.60, 85\.79\]"),
        ("0.2.0", "own-task", "No range shift"),
        ("0.2.0", "plug-ins", r"(?m)^remainders +halves .*\d\d\.\d\d"),
        ("0.2.0", "signals", "Group: subject"),
        ("0.2.0", "python", r"\['smooth' 'rough'\]"),
    ],
)
def test_the_programs_of_a_released_manual_still_run(installed, tmp_path, release, name, pattern):
    page = f"{RELEASED}{release}/{name}.md"
    released = code_blocks(page, "sh|python|yaml")
    assert released
    if not still_stand(released, f"docs/{name}.md"):
        assert re.search(pattern, follow(installed, tmp_path, page))


def still_stand(blocks, page):
    """Whether a page that is followed anyway holds all these blocks, in their order."""
    if page not in FOLLOWED:
        return False
    remaining = iter(code_blocks(page, "sh|python|yaml"))
    return all(block in remaining for block in blocks)  # `in` consumes up to its match


@pytest.mark.slow
def test_every_other_command_is_valid():
    composer = Composer.open()
    pages = {*PAGES, f"{RELEASED}0.2.0/commands.md"} - set(FOLLOWED)
    lines = {
        line
        for page in pages
        for _, text in code_blocks(page, "sh|bash")
        for line in text.replace("\\\n", "").splitlines()
        if line.startswith("parity-bench")
    }
    assert len(lines) > 10
    for line in sorted(lines):
        words = shlex.split(line, comments=True)[1:]
        command = words.pop(0) if words and words[0] in COMMANDS else "run"
        overrides = getattr(parse(command, words), "overrides", [])
        for point in [] if "hydra/sweeper=optuna" in overrides else expand(composer, overrides):
            built = Job(composer.settings(point), JobCache(composer.sources))
            if not built.settings.values["task"].get("path"):  # a file that only the reader has
                built.check()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\(([^)#]*)#?([^)]*)\)", (ROOT / page).read_text("utf-8"))
    for name, anchor in links:
        target = (ROOT / page).parent / name if name else ROOT / page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
            plain = (re.sub(r"[^\w -]", "", heading.lower()) for heading in headings)
            assert anchor in [heading.replace(" ", "-") for heading in plain]


@pytest.mark.parametrize(
    "module", ["api.running", "features.representation", "model.exact", "model.vote"]
)
def test_docstring_examples(module):
    failed, tried = doctest.testmod(import_module(f"parity_bench.{module}"))
    assert (failed, bool(tried)) == (0, True)
