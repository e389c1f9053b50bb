"""Each command, route, setting, spec and link that the manual gives is one that exists."""

import ast
import re
import shlex
import subprocess
from functools import cache
from itertools import takewhile

import pytest
from ruamel.yaml import YAML
from typer.core import TyperGroup

from tailbook.api.app import create_app
from tailbook.cli.tree import command_tree
from tailbook.spec.loading import load
from tailbook.spec.schema import Spec, Step
from tests.docs.manual import CHECKOUT, PAGES, named, read

each_page = pytest.mark.parametrize("path", PAGES, ids=named)

_STARTS_COMMAND = r"(?:^|[|;&(]|\b(?:if|then|do|sudo|api)\s|\w=\S+\s|\.venv/bin/)\s*"
_TAILBOOK = re.compile(_STARTS_COMMAND + r"tailbook ((?:.*\\\n)*.*)", re.MULTILINE)
_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z-]*")


def calls_in(text):
    """The words after each `tailbook`, up to where the shell takes over."""
    for call in _TAILBOOK.finditer(text):
        words = shlex.shlex(call[1].replace("\\\n", " "), posix=True, punctuation_chars="|;&<>)")
        words.whitespace_split = True
        yield list(takewhile(lambda word: word[:1] not in "|;&<>)" or not word, words))


@cache
def tree():
    return command_tree()


def find(words):
    """The command that the first words name, and the rest of them."""
    command = tree()
    while isinstance(command, TyperGroup) and words and re.fullmatch("[a-z][a-z-]*", words[0]):
        assert words[0] in command.commands, f"there is no command {words[0]!r} in {command.name}"
        command, words = command.commands[words[0]], words[1:]
    return command, words


def options_of(command):
    return {"--help", *(name for one in command.params for name in (*one.opts, *one.secondary_opts))}


def check_call(words):
    command, rest = find(words)
    context = command.context_class(command)
    given, left_over, _ = command.make_parser(context).parse_args(list(rest))
    assert not left_over, f"too many arguments in {words}"
    absent = [
        one.name for one in command.params if one.required and not one.envvar and not given.get(one.name)
    ]
    assert not absent or "--help" in rest, f"{words} lacks {absent}"


@each_page
def test_examples_are_whole_commands(path):
    for script in read(path).fenced("sh"):
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
        for words in calls_in(script):
            check_call(words)


@pytest.mark.parametrize(
    "script", ["tailbook runz", "tailbook show", "tailbook show 1 2", "X=$(tailbook token create a --nope)"]
)
def test_a_wrong_example_would_be_noticed(script):
    (words,) = calls_in(script)
    with pytest.raises(Exception, match=r"no command|lacks|too many|No such option"):
        check_call(words)


@each_page
def test_usage_lines_name_commands_and_their_options(path):
    page = read(path)
    for text in (*page.spans, *page.fenced("")):
        for usage in re.findall(r"^tailbook (.*(?:\n  .*)*)", text, re.MULTILINE):
            command, _ = find(usage.split())
            assert set(_OPTION.findall(usage)) <= options_of(command), usage


def test_every_command_is_in_the_manual():
    code = "\n".join(text for path in PAGES for text in read(path).code)
    shown = [name for name, command in tree().commands.items() if not command.hidden]
    assert [name for name in shown if not re.search(rf"(^|tailbook ){name}\b", code, re.MULTILINE)] == []


@cache
def routes():
    paths = create_app().openapi()["paths"]
    return {(method.upper(), path.removeprefix("/api/v1")) for path in paths for method in paths[path]}


def is_route(method, written):
    """A placeholder of the route stands for any one part of the path."""
    return any(
        method in (own, None) and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", path), written)
        for own, path in routes()
    )


@each_page
def test_routes_exist(path):
    page = read(path)
    calls = [
        (method, call[2])
        for span in page.spans
        if (call := re.match(r"((?:(?:GET|POST|PUT|PATCH|DELETE)\|?)+) (?:/api/v1)?(/[^\s?]+)", span))
        for method in call[1].split("|")
    ]
    urls = r"(?:8420|TAILBOOK_URL)/api/v1(/[^\s?\"']+)"
    calls += [(None, url) for script in page.fenced("sh") for url in re.findall(urls, script)]
    outside = ("/healthz", "/openapi.json")
    assert [call for call in calls if call[1] not in outside and not is_route(*call)] == []


@cache
def known_variables():
    folders = ["backend", "workers", "scripts", "Makefile", "docker-compose.yml", ".env.example"]
    found = subprocess.run(
        ["grep", "-rohIE", r"\b(TAILBOOK|TB)_[A-Z_]+", *folders], cwd=CHECKOUT, capture_output=True, text=True
    )
    return set(found.stdout.split())


@each_page
def test_variables_targets_and_files_exist(path):
    code = "\n".join(read(path).code)
    assert set(re.findall(r"\b(?:TAILBOOK|TB)_[A-Z_]+", code)) - known_variables() == set()
    targets = re.findall(r"^(\w+):", (CHECKOUT / "Makefile").read_text(), re.MULTILINE)
    assert set(re.findall(r"^make ([a-z]+)", code, re.MULTILINE)) <= set(targets)
    files = re.findall(
        r"(?<![\w/.-])(?:backend|workers|frontend/src|tests|benchmarks|scripts)/[\w/.-]+", code
    )
    assert [name for name in files if "NAME" not in name and not (CHECKOUT / name).exists()] == []


@each_page
def test_benchmarks_have_the_options_given(path):
    for name, rest in re.findall(r"-m benchmarks\.(\w+)(.*)", "\n".join(read(path).code)):
        source = "".join((CHECKOUT / f"benchmarks/{one}.py").read_text() for one in (name, "_timing"))
        assert [option for option in _OPTION.findall(rest) if f'"{option}"' not in source] == []


@each_page
def test_specs_are_valid(path):
    """A piece of a spec, or of a step, is checked for its form. YAML for another program is only read."""
    for text in read(path).fenced("yaml"):
        document = YAML(typ="safe").load(text)
        keys = set(document) if isinstance(document, dict) else {None}
        if {"name", "measure"} <= keys:
            assert load(text).name == document["name"]
        elif keys <= set(Spec.model_fields):
            Spec.model_validate({"name": "piece", "measure": [{"run": "true"}]} | document)
        elif keys <= set(Step.model_fields):
            Step.model_validate({"run": "true"} | document)
        else:
            assert not keys & {"measure", "observe", "params", "matrix"}, text


@each_page
def test_python_is_python(path):
    for text in read(path).fenced("python"):
        assert ast.parse(text).body


@each_page
def test_links_lead_somewhere(path):
    for link in read(path).links:
        if not re.match(r"\w+:", link):
            name, _, anchor = link.partition("#")
            target = (path.parent / name).resolve() if name else path
            assert target.exists(), link
            assert not anchor or anchor in read(target).anchors, link


def test_every_page_and_picture_is_linked():
    linked = {(path.parent / link.partition("#")[0]).resolve() for path in PAGES for link in read(path).links}
    files = {path for path in (CHECKOUT / "docs").rglob("*") if path.is_file()}
    assert sorted(map(named, files - linked)) == []
