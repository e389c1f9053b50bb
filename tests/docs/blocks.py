"""A check for each kind of code block."""

import json
import re
from pathlib import Path

from markdown_it import MarkdownIt
from ruamel.yaml import YAML

from tailbook.formats.inputs import Input
from tailbook.formats.reading import parse
from tailbook.ingest.mapping import ImportMapping
from tailbook.reports.pins import Pin
from tailbook.spec.collectors import Collector
from tailbook.spec.loading import load
from tailbook.spec.schema import Spec
from tests.docs.commands import check_script, check_syntax
from tests.docs.manual import CHECKOUT
from tests.docs.product import find, options_of, query_names

COLLECTORS = CHECKOUT / "backend/tailbook/library/collectors"
# By page and language, the test that takes such blocks from the page and runs them.
RUN_BY = {
    ("charts.md", "python"): "tests/docs/test_examples.py",
    ("ci.md", "yml"): "tests/automation/test_ci_recipe.py",
    ("export.md", "sql"): "tests/api/test_sql_views.py",
    ("formats.md", "python"): "tests/docs/test_examples.py",
    ("formats.md", "psql"): "tests/docs/test_examples.py",
    ("notifications.md", "json"): "tests/automation/test_notifications.py",
    ("notifications.md", "python"): "tests/harness/receivers.py",
    ("python.md", "python"): "tests/docs/test_examples.py",
    ("tracing.md", "bpftrace"): "tests/collectors/test_planted.py",
}
# What a piece of a spec, or of a step, may refer to.
_AROUND_A_PIECE = {
    "name": "piece",
    "roles": {"db": {}},
    "params": {"clients": {"type": "integer"}},
    "variants": {"static": {}, "pooled": {}},
}


def check_block(language, text):
    assert language in _CHECKS, (
        f"nothing checks a block of the kind {language!r}; fence it as one of {[*_CHECKS]}"
    )
    _CHECKS[language](text)


def check_usage(line):
    command, _ = find(line.split()[1:])
    unknown = set(re.findall(r"(?<![\w-])--[a-z][a-z-]*", line)) - options_of(command)
    assert not unknown, f"there is no option {unknown} in {line}"


def measurements_in(text):
    parsed = parse(Input("example", lambda: [text.encode()]))
    assert not parsed.warnings, parsed.warnings
    return [one for block in parsed.blocks for one in block.measurements]


def _text(text):
    if text.startswith("tailbook: "):
        assert len(measurements_in(text)) == len(re.findall(r"=\d", text)), f"a number is not read in {text}"
    elif text.startswith("tailbook "):
        check_usage(text)
    else:
        assert re.search("[…▶]", text), (
            "text is for usage lines, `tailbook:` lines, diagrams and sketches with …"
        )


def _yaml(text):
    document = YAML(typ="safe").load(text)
    if "scrape_configs" in document:
        query_names("GET", document["scrape_configs"][0]["metrics_path"])
    elif "ready" in document:
        helpers = [COLLECTORS / name for name in document.pop("include")]
        collector = Collector.model_validate(document | {"helpers": "".join(map(Path.read_text, helpers))})
        check_syntax(f"{collector.helpers}\n{collector.run}")
    elif not text.startswith("# docker-compose.override.yml"):  # which tests/deploy gives to Compose
        if "measure" not in document:
            piece, step = (document, {}) if document.keys() <= Spec.model_fields.keys() else ({}, document)
            text = json.dumps(_AROUND_A_PIECE | {"measure": [{"run": "true"} | step]} | piece)
        check_syntax("\n".join(step.run for _, _, step in load(text).all_steps()))


def _markdown(text):
    (fence,) = MarkdownIt().parse(text)
    pin = Pin.parse(fence.content)
    assert pin.query.keys() <= query_names("GET", f"/{pin.view}"), f"unknown query in {text}"


def _proxy(text):
    """No proxy is installed, so only where it sends requests is checked."""
    (port,) = (one.default for one in find(["serve"])[0].params if one.name == "port")
    assert re.search(rf"(proxy_pass http://|reverse_proxy )127\.0\.0\.1:{port}\b", text), (
        "not Tailbook's port"
    )


_CHECKS = {"sh": check_script, "text": _text, "yaml": _yaml, "markdown": _markdown}
_CHECKS |= {"json": ImportMapping.model_validate_json, "nginx": _proxy, "caddyfile": _proxy}
