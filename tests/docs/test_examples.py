"""The manual's examples, against a server."""

import json
import re
import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from tailbook.cli.common import server
from tailbook.client import Refused, Tailbook
from tailbook.core.database import transaction
from tailbook.formats import scanning
from tailbook.results.charts import building, shapes
from tailbook.results.charts.kinds import KINDS
from tailbook.spec.loading import load
from tests.docs.blocks import measurements_in
from tests.docs.commands import calls_in
from tests.docs.manual import CHECKOUT, PAGES, read
from tests.docs.product import tree
from tests.harness.runs import ok, unique


def calls_of(program):
    for path in PAGES:
        for script in read(path).fenced("sh"):
            yield from ((path, words[1:]) for words in calls_in(script) if words[0] == program)


@pytest.fixture
def as_a_user(tailbook, monkeypatch, tmp_path):
    monkeypatch.setenv("TAILBOOK_URL", tailbook.url)
    monkeypatch.setenv("TAILBOOK_TOKEN", tailbook.token)
    monkeypatch.chdir(tmp_path)
    server.cache_clear()
    yield
    server.cache_clear()


def plan(page, what, *options):
    """`tailbook run --dry-run`, on the host `local` and with empty files."""
    words, files = [], []
    for flag, word in zip([None, *options], options, strict=False):
        if flag == "--host":
            word = re.sub("[^=]*$", "local", word, count=1)
        elif flag == "--file":
            files.append(word.partition("=")[2])
        words.append(word)
    if "--baseline" in words:  # which names a run that this server lacks
        words = words[: words.index("--baseline")]
        words.remove("--gate")
    if what.endswith(".yaml"):
        source = read(page).fenced("yaml")[0]
        Path(what).parent.mkdir(exist_ok=True)
        Path(what).write_text(source)
        files += load(source).files
    for name in files:
        Path(name).touch()
    tree().main(["run", what, *words, "--dry-run"], standalone_mode=False)


def test_the_server_accepts_every_run(as_a_user, capsys):
    runs = [(page, *words[1:]) for page, words in calls_of("tailbook") if words[0] == "run"]
    assert len(runs) > 15
    for run in runs:
        plan(*run)
        assert re.search(r"Plan +\d+ trial", capsys.readouterr().out), run
    with pytest.raises(Refused, match="queue_depth"):
        plan(None, "fio", "--host", "db1", "--sweep", "queue_depth=1,32")


def test_the_server_accepts_every_request(tailbook):
    """A run is only previewed."""
    requests = [words for _, words in calls_of("curl") if "/api/v1" in words[0]]
    assert requests
    for url, *words in requests:
        path = re.sub("/runs$", "/runs/preview", url.partition("/api/v1")[2])
        path = re.sub(r"(?<=experiment=)\w+", unique("imported"), path)
        if "-d" in words:
            assert ok(tailbook.api.post(path, json=json.loads(words[words.index("-d") + 1])))["trials"]
        else:
            assert ok(tailbook.api.post(path, content="tailbook: throughput=1 ops/s"))["state"] == "succeeded"


def test_the_python_examples_run(as_a_user, monkeypatch, capsys):
    """But for one round of one second."""
    submit = partial(Tailbook.submit, params={"seconds": 1, "size": "1m"})
    monkeypatch.setattr(Tailbook, "submit", lambda *args, **given: submit(*args, **given | {"repeat": 1}))
    names = {}
    for example in read(CHECKOUT / "docs/python.md").fenced("python"):
        exec(example, names)
    names["book"].api.close()
    assert re.search(r"1002\.0.*\ninconclusive Run \d+", capsys.readouterr().out, re.DOTALL)


def test_the_psql_example_prints_what_is_read(tailbook):
    (script,) = read(CHECKOUT / "docs/formats.md").fenced("psql")
    command = [tailbook.tools / "psql", "-X", "-v", "ON_ERROR_STOP=1", tailbook.env["TAILBOOK_DATABASE_URL"]]
    printed = subprocess.run(command, input=script, text=True, capture_output=True, check=True).stdout
    assert {one.metric.source for one in measurements_in(printed)} == {"psql", "explain"}


def test_the_example_of_a_format_reads_its_lines(monkeypatch):
    (example,) = read(CHECKOUT / "docs/formats.md").fenced("python")
    exec(example, names := {})
    monkeypatch.setattr(scanning, "FORMATS", (names["DbBench"], *scanning.FORMATS))
    found = measurements_in("fillseq      :       2.500 micros/op 400000 ops/sec;   44.3 MB/s\n")
    assert {one.metric.name: one.value for one in found} == pytest.approx(
        {"latency": 2.5e-6, "throughput": 4e5}
    )


def test_the_example_of_a_chart_draws(tailbook, monkeypatch):
    (example,) = read(CHECKOUT / "docs/charts.md").fenced("python")
    function, _, row = example.strip().rpartition("\n")
    exec(function, names := {"np": np, **vars(shapes)})
    monkeypatch.setitem(KINDS, "total", eval(row, names))
    text = "".join(f"progress: {second}.0 s, 100.0 tps, lat 1.000 ms stddev 0.100\n" for second in (1, 2, 3))
    run = ok(tailbook.api.post("/imports", json={"experiment": unique("chart"), "text": text}))
    with transaction() as db:
        drawn = building.build(db, [str(run["id"])], ["total:throughput:ops/s"], shapes.View(pixels=100))
    assert drawn.charts[0].traces[0].y.tolist() == [100, 200, 300]
