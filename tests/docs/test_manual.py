"""Each command, route, setting, spec, button and link that the manual gives is one that exists."""

import re
from urllib.parse import parse_qs

import pytest

from tailbook.spec.schema import Spec, Step
from tests.docs.blocks import RUN_BY, check_block, check_usage
from tests.docs.commands import check_script
from tests.docs.manual import CHECKOUT, PAGES, named, read
from tests.docs.product import options_of, query_names, source_of, tree

each_page = pytest.mark.parametrize("path", PAGES, ids=named)

# These describe other tools' options.
_OF_OTHER_TOOLS = {"formats.md", "observer-formats.md"}
_OTHER_TOOLS_OPTIONS = {"--enable-dtrace", "--span-limit"}


@each_page
def test_every_block_is_checked(path):
    for language, text in read(path).blocks:
        if test := RUN_BY.get((path.name, language)):
            assert path.name in source_of(test)
        else:
            check_block(language, text)


def check_span(span):
    if span.startswith("tailbook "):
        check_usage(span)
    elif re.match(r"docker compose |make |(\.venv/bin/)?python3? |psql -", span):
        check_script(span)
    elif call := re.match(r"(GET|POST|PUT|PATCH|DELETE) (/[^\s?]+)\??(\S*)", span):
        asked = parse_qs(call[3], keep_blank_values=True)
        assert asked.keys() <= query_names(call[1], call[2]), f"unknown query in {span}"
    elif option := re.match(r"--[a-z][a-z-]*", span):
        known = options_of(tree(), with_subcommands=True) | _OTHER_TOOLS_OPTIONS
        assert option[0] in known or f'"{option[0]}"' in source_of("benchmarks"), f"there is no option {span}"


@each_page
def test_inline_commands_options_and_routes_exist(path):
    for span in read(path).spans:
        if not (path.name in _OF_OTHER_TOOLS and span.startswith("--")):
            check_span(span)


@pytest.mark.parametrize(
    ("language", "text", "complaint"),
    [
        ("", "tailbook runs", "nothing checks a block"),
        ("toml", "a = 1", "nothing checks a block"),
        ("text", "rm -r data", "text is for"),
        ("text", "tailbook doctor [--yaml]", "no option"),
        ("text", "tailbook: latency=5 ms size=1.2.3 B", "not read|number"),
        ("sh", "if true", "syntax error"),
        ("sh", "tailbok runs", "nothing checks the program"),
        ("sh", "tailbook runz", "no command"),
        ("sh", "tailbook show", "Missing|missing"),
        ("sh", "tailbook show 1 2", "extra argument"),
        ("sh", "tailbook show one", "integer"),
        ("sh", "tailbook compare 12 newest:fio", "selector|run"),
        ("sh", "X=$(tailbook token create a --nope)", "No such option"),
        ("sh", "docker compose rise", "Compose cannot"),
        ("sh", "docker compose up --detached", "no option"),
        ("sh", "docker compose stop api worker", "no service"),
        ("sh", "docker compose run --rm migrate tailbook backups -", "no command"),
        ("sh", "curl $TAILBOOK_URL/api/v1/runs/1/jobs -d '{}'", "no route"),
        ("sh", "curl $TAILBOOK_URL/api/v1/runs?experimnet=fio", "unknown query"),
        ("sh", "make run PORTS=1", "Makefile has no"),
        ("sh", "python -m benchmarks.nothing", "there is no nothing"),
        ("sh", "python -m benchmarks.collectors --save", "no option"),
        ("sh", "pytest tests/docs/test_examples.py -k nothing", "selects no test"),
        ("sh", "fio --write_ops_log=fio", "no option"),
        ("sh", "iostat -xw 1", "no option"),
        ("yaml", "name: a\nmeasure: [{run: 'true'}]\nrepeats: 2", "not a known key"),
        ("yaml", "name: a\nmeasure: [{run: if true}]", "syntax error"),
        ("yaml", "observe: [{use: host, with: {seconds: 1}}]", "seconds"),
        ("yaml", "answer: [{view: table, x: threads}]", "not a parameter"),
        ("yaml", "scrape_configs: [{metrics_path: /api/v1/prometheus}]", "no route"),
        ("yaml", "name: a\ndescription: b\ninclude: []\nstart: c\nready: d", "start"),
        ("json", '{"trial_for": "block"}', "trial_for"),
        ("markdown", "```pin\nshow: compare\nbefore: 12\n```", "unknown query"),
        ("nginx", "proxy_pass http://127.0.0.1:8000;", "not Tailbook's port"),
        ("span", "tailbook rerun 12 --mine", "no option"),
        ("span", "--no-such-option", "no option"),
        ("span", "GET /reports?author=", "unknown query"),
        ("span", "PUT /runs", "no route"),
        ("span", "make everything", "Makefile has no"),
    ],
)
def test_a_wrong_example_would_be_noticed(language, text, complaint):
    with pytest.raises(Exception, match=complaint):
        check_span(text) if language == "span" else check_block(language, text)


def test_every_command_is_in_the_manual():
    code = "\n".join(text for path in PAGES for text in read(path).code)
    shown = [name for name, command in tree().commands.items() if not command.hidden]
    assert [name for name in shown if not re.search(rf"(^|tailbook ){name}\b", code, re.MULTILINE)] == []


@pytest.mark.parametrize("path", ["docs/spec.md", "frontend/src/features/experiments/every-key.yaml"])
def test_every_key_of_a_spec_is_explained(path):
    text = (CHECKOUT / path).read_text()
    if path.endswith(".yaml"):
        check_block("yaml", text)
    assert {*Spec.model_fields, *Step.model_fields} - set(re.findall(r"(\w+)[`:]", text)) == set()


@each_page
def test_variables_and_files_exist(path):
    code = "\n".join(read(path).code)
    source = source_of("backend", "workers", "scripts", "Makefile", "docker-compose.yml", ".env.example")
    variable = re.compile(r"\b(?:TAILBOOK|TB)_[A-Z_]+")
    assert set(variable.findall(code)) - set(variable.findall(source)) == set()
    files = re.findall(
        r"(?<![\w/.-])(?:backend|workers|frontend/src|tests|benchmarks|scripts)/[\w/.-]+", code
    )
    assert [
        name for name in files if not re.search("[A-Z]{4}", name) and not (CHECKOUT / name).exists()
    ] == []


@each_page
def test_buttons_and_fields_have_the_names_given(path):
    """They are the bold words that follow a verb such as "press". In a guide, all that are no sentence."""
    text = path.read_text()
    pattern = r"\*\*([A-Z][^*`.]{,30})\*\*"
    if path.parent.name != "guides":
        pattern = r"(?i:press|use|under|offers|takes|and|or|then)\s" + pattern
    source = source_of("frontend/src", "backend/tailbook/library/experiments")
    names = [name for found in re.findall(pattern, text) for name in found.split(" → ")]
    assert [name for name in names if name.partition(" for ")[0] not in source] == []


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
