"""A check for each program that the manual's shell examples call. None of them runs the example."""

import re
import shlex
import subprocess
from contextlib import chdir
from functools import cache
from itertools import dropwhile
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import parse_qs, urlsplit

from ruamel.yaml import YAML

from tailbook.analysis.selectors import Selector
from tailbook.embedded.tools import ensure, server_tools
from tests.docs.manual import CHECKOUT
from tests.docs.product import find, query_names
from tests.harness.compose import COMPOSE

# Not Tailbook's, and not among the tools that it installs: only their syntax is checked.
_OTHERS = {
    *(":", "date", "done", "echo", "install", "set", "sleep", "git", "jq", "pip", "ssh"),
    *("biolatency", "cockroach", "go", "iotop", "perf", "sysbench", "ycsb"),
}
_HELP = {"fio": ["--help", "--cmdhelp"], "iostat": ["--help"], "strace": ["-h"]}
_HELP |= {"pgbench": ["--help"], "psql": ["--help"]}


def calls_in(script):
    """The words of each simple command, without assignments and redirections."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars=True)
        lexer.whitespace_split = True
        call = []
        for word in iter(lexer.get_token, None):
            if word in ("<", ">", ">>"):
                lexer.get_token()
            elif re.fullmatch("[|;&()]+", word):
                yield from _bare(call)
                call = []
            else:
                call.append(word)
        yield from _bare(call)


def _bare(call):
    if words := list(dropwhile(re.compile(r"(while|do|export)$|\w+=").match, call)):
        yield words


def check_syntax(script):
    shell = subprocess.run(["bash", "-n"], input=script, text=True, capture_output=True)
    assert shell.returncode == 0, shell.stderr


def check_script(script):
    check_syntax(script)
    for words in calls_in(script):
        _check_call(words)


def _check_call(words):
    program, *rest = words
    program = program.removeprefix(".venv/bin/")
    if program in _HELP:
        _check_options(rest, _help_of(program))
    elif program not in _OTHERS:
        assert program in _CHECKS, f"nothing checks the program {program}"
        _CHECKS[program](rest)


@cache
def _output_of(*command):
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, env={}).stdout


@cache
def _help_of(program):
    return "".join(_output_of(server_tools(print) / program, option) for option in _HELP[program])


def _check_options(words, help_text):
    known = set(re.findall(r"(?<![\w-])-[\w-]+", help_text))
    known |= {
        f"--{name}" for name in re.findall(r"^\s*(\w+)\s+: ", help_text, re.MULTILINE)
    }  # fio's job options
    for word in words:
        if long := re.match(r"--[\w-]+", word):
            assert long[0] in known, f"there is no option {word}"
        elif re.fullmatch(r"-[A-Za-z]+", word):
            assert {f"-{letter}" for letter in word[1:]} <= known, f"there is no option {word}"


def _tailbook(words):
    command, rest = find([word for word in words if word != "--json"])  # which would change later output
    # An argument may have to be a file, so each word that could name one does.
    with TemporaryDirectory() as folder, chdir(folder):
        for name in filter(re.compile(r"[\w-]+\.[a-z][\w.]*").fullmatch, rest):
            Path(name).touch()
        with command.make_context("tailbook", rest) as context:
            given = context.params
    for name in ("base", "baseline", "candidates", "selectors"):
        for text in [given[name]] if isinstance(given.get(name), str) else given.get(name) or []:
            Selector.parse(text)


def _docker(words):
    assert words[0] == "compose"
    action, *rest = words[1:]
    operands = list(dropwhile(lambda word: word.startswith("-"), rest))
    help_text = _output_of(ensure([COMPOSE], print) / "docker-compose", action, "--help")
    assert f"docker compose {action} " in help_text, f"Compose cannot {action}"
    _check_options(rest[: len(rest) - len(operands)], help_text)
    if action in ("run", "exec"):
        _check_call(operands[1:])
        operands = operands[:1]
    services = YAML(typ="safe").load(CHECKOUT / "docker-compose.yml")["services"]
    for name in operands:
        assert name.partition("=")[0] in services, f"there is no service {name}"


def _curl(words):
    """test_examples.py sends those that go to Tailbook."""
    for word in words:
        if "/api/v1" in word:
            url = urlsplit(word[word.index("/api/v1") :])
            method = "POST" if {"-d", "--data-binary"} & set(words) else "GET"
            assert set(parse_qs(url.query)) <= query_names(method, url.path), f"unknown query in {word}"


def _make(words):
    makefile = (CHECKOUT / "Makefile").read_text()
    for name, is_variable, _ in (word.partition("=") for word in words if word != "…"):
        pattern = rf"\$\({name}\)" if is_variable else rf"^{name}:"
        assert re.search(pattern, makefile, re.MULTILINE), f"the Makefile has no {name}"


def _python(words):
    is_module = words[0] == "-m"
    path = CHECKOUT / (words[1].replace(".", "/") + ".py" if is_module else words[0])
    assert path.exists(), f"there is no {path.name}"
    source = path.read_text() + (CHECKOUT / "benchmarks/_timing.py").read_text()
    for option in filter(lambda word: word.startswith("--"), words):
        assert f'"{option}"' in source, f"there is no option {option}"


def _pytest(words):
    source = (CHECKOUT / words[0]).read_text()
    if "-k" in words:
        assert re.search(rf"def test_\w*{words[words.index('-k') + 1]}", source), "-k selects no test"


_CHECKS = {"tailbook": _tailbook, "docker": _docker, "curl": _curl, "make": _make, "pytest": _pytest}
_CHECKS |= {"python": _python, "python3": _python}
