"""Run each page's sh, python and yaml blocks from top to bottom, in one folder of stand-ins.

A comment on the line above a block, which readers do not see, changes what is done with it:

    <!-- not run: needs a camera -->    only parse it, and its gpvision commands against the real options
    <!-- saved as rules.yaml -->        write it to that file; any other yaml block is run as a config
"""

import os
import re
import shlex
import socket
from dataclasses import fields
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML
from typer import TyperException
from typer.main import get_command

from gpvision import sample_data
from gpvision.cli import app, main
from gpvision.harness import registry
from gpvision.plugins.motion.footage import GeneratedScene
from gpvision.plugins.pictures.datasets import Digits
from gpvision.settings import Settings
from tests.docs import stand_ins

PAGES = [stand_ins.ROOT / "README.md", *sorted(stand_ins.ROOT.glob("docs/**/*.md"))]
LANGUAGES = ("sh", "python", "yaml")
# Blocks that hold no example to run.
OTHER_LANGUAGES = ("text", "toml", "json")
SMALL_SAMPLES = {"_STREET_FRAMES": 40, "_LABEL_STEP": 20, "_DISH_SIDE": 48, "_SPECIMENS_OF_A_KIND": 5}
MARK_IT = "if it cannot run in a test, put <!-- not run: WHY --> above the block"


class Block(NamedTuple):
    place: str
    language: str
    text: str
    runs: bool
    file: str | None

    def commands(self):
        lines = self.text.replace("\\\n", "").splitlines()
        return [words for line in lines if (words := shlex.split(line, comments=True))]


def blocks_of(page):
    for above, token in pairwise(MarkdownIt().parse(page.read_text("utf-8"))):
        if token.type in ("fence", "code_block") and token.info not in OTHER_LANGUAGES:
            place = f"{page.name}, line {token.map[0] + 1}"
            assert token.info in LANGUAGES, f"{place}: fence it as one of {LANGUAGES + OTHER_LANGUAGES}"
            comment = above.content if above.type == "html_block" else ""
            saved = re.match(r"<!-- saved as (\S+) -->", comment)
            runs = not comment.startswith("<!-- not run: ")
            yield Block(place, token.info, token.content, runs, saved and saved[1])


def check_syntax(block):
    if block.language == "python":
        compile(block.text, block.place, "exec")
    elif block.language == "yaml":
        YAML(typ="safe").load(block.text)
    else:
        for words in block.commands():
            if "gpvision" in words:
                parse_command(words[words.index("gpvision") + 1 :])


def parse_command(arguments):
    command, context, name = get_command(app), None, "gpvision"
    while (
        arguments and hasattr(command, "commands") and (context is None or arguments[0] in command.commands)
    ):
        context = command.context_class(command, context, name)
        name, command, arguments = command.resolve_command(context, arguments)
    command.make_context(name, arguments, context)


def run_command(words):
    match words:
        case ["cd", folder]:
            os.chdir(folder)
        case ["gpvision", *arguments]:
            with pytest.raises(SystemExit) as stopped:
                main(arguments + ["--set", "seeds=1"] * (arguments[0] == "run"))
            assert stopped.value.code == 0, (
                f"{shlex.join(words)}: add its files to stand_ins.py, or {MARK_IT}"
            )
        case _:
            pytest.fail(f"{shlex.join(words)}: {MARK_IT}")


def run(block, names):
    # FFmpeg would open an address without Python's sockets.
    assert "://" not in block.text, MARK_IT
    if block.file:
        Path(block.file).write_text(block.text, "utf-8")
    elif block.language == "python":
        exec(compile(block.text, block.place, "exec"), names)
    elif block.language == "yaml":
        Path("block.yaml").write_text(block.text, "utf-8")
        run_command(["gpvision", "run", "block.yaml"])
    else:
        for words in block.commands():
            run_command(words)


@pytest.fixture(scope="session")
def quick_settings():
    quick = {GeneratedScene: {"length": 40}, Digits: {"folds": 2}}
    for task in registry.installed("tasks"):
        settings = registry.task(task).toy().settings
        for name in registry.offered(task, "methods"):
            kind = registry.method_class(task, name)
            quick[kind] = {each.name: settings[each.name] for each in fields(kind) if each.name in settings}
    return quick


@pytest.fixture
def folder(quick_settings, tmp_path, monkeypatch):
    """An empty folder without real data or a network, where each task's toy settings are the defaults."""
    parse = Settings.parse.__func__

    def parse_quick(kind, values, *arguments, **options):
        return parse(kind, {**quick_settings.get(kind, {}), **values}, *arguments, **options)

    monkeypatch.setattr(Settings, "parse", classmethod(parse_quick))
    for owner, name in ((socket, "getaddrinfo"), (socket.socket, "connect")):
        monkeypatch.setattr(owner, name, lambda *_, **__: pytest.fail(f"it needs a network; {MARK_IT}"))
    for name, value in SMALL_SAMPLES.items():
        monkeypatch.setattr(sample_data, name, value)
    monkeypatch.delenv("GPVISION_DATA", raising=False)
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    registry.installed.cache_clear()  # A page may have registered a task.


@pytest.mark.parametrize("line", ["gpvision aply m.gpv a.mp4", "A=1 gpvision apply m.gpv a.mp4 --cvs b.csv"])
def test_a_wrong_command_is_caught_without_running(line):
    with pytest.raises(TyperException, match="No such"):
        check_syntax(Block("", "sh", line, runs=False, file=None))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(stand_ins.ROOT).as_posix())
def test_a_pages_examples_work(page, folder):
    blocks, names = list(blocks_of(page)), {"__name__": "__main__"}
    if page.parent.name != "tutorials" and any(block.runs for block in blocks):
        stand_ins.write_for(page.stem, folder)
    for block in blocks:
        print(block.place)
        check_syntax(block)
        if block.runs:
            os.chdir(folder)
            run(block, names)
