from tests.cli.calling import call
from tests.harness.seeding import seed_run, trial


def test_a_report_is_written_pinned_exported_and_shared(tailbook, document, tmp_path):
    base, candidate = (seed_run(trial({"tool.throughput": rate})) for rate in (100, 150))
    source, page = tmp_path / "report.md", tmp_path / "report.html"
    source.write_bytes("\ufeff## Größe\r\n".encode())
    report = document("report", "create", source, "--title", "Findings")["id"]
    pinned = document("report", "pin", report, "compare", f"base={base}", f"candidate={candidate}")
    assert pinned["text"] == f"## Größe\n\n```pin\nshow: compare\nbase: {base}\ncandidate: {candidate}\n```\n"

    stale = call(tailbook, "report", "save", report, source, "--based-on", 1)
    assert (stale.returncode, "saved version 2" in stale.stderr) == (2, True)
    assert "+50" in call(tailbook, "report", "export", report).stdout
    document("report", "export", report, "--html", page)
    assert "<title>Findings</title>" in page.read_text("utf-8")
    assert call(tailbook, "report", "share", report).stdout.startswith(f"{tailbook.url}/shared#")


def test_notes_are_added_and_printed_inertly(tailbook, document):
    run = seed_run(trial({"tool.throughput": 1}))
    document("note", "add", run, "cold \x1b[2J cache")
    assert "cold \\x1b[2J cache" in call(tailbook, "note", "list", run).stdout
