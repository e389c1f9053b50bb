from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli import gate, output
from tailbook.cli.common import Texts, group, pairs, read_text, server
from tailbook.client.api import Json

app = group("Reports: write, export and share them.")

ReportId = Annotated[int, typer.Argument(metavar="REPORT", min=0)]
Version = Annotated[int | None, typer.Option(min=1, metavar="N", help="The newest, if left out.")]
Source = Annotated[Path, typer.Argument(metavar="FILE.md")]

_VERSION_COLUMNS = {
    "VERSION": lambda report: report["version"],
    "TITLE": lambda report: report["title"],
    "BY": lambda report: report["author"],
    "SAVED": lambda report: output.moment(report["saved_at"]),
}


@app.command("list")
def list_reports(words: Annotated[Texts, typer.Argument(metavar="WORD")] = None) -> None:
    """List the reports that have these words, the last saved first."""
    found: list[Json] = []
    cursor = None
    while True:
        page = server().get("/reports", q=" ".join(words or ()), cursor=cursor, limit=500)
        found += page["items"]
        if (cursor := page["next_cursor"]) is None:
            break
    empty = "No report was found. `tailbook report create FILE.md --title TEXT` makes one."
    output.listing(found, {"ID": lambda report: report["id"], **_VERSION_COLUMNS}, empty)


@app.command()
def create(file: Source, title: Annotated[str, typer.Option(metavar="TEXT")]) -> None:
    """Save a Markdown file as a new report."""
    _print_saved(server().post("/reports", {"title": title, "text": read_text(file)}))


@app.command()
def show(report: ReportId, version: Version = None) -> None:
    """Print a report's text, to edit and then save."""
    found = server().get(f"/reports/{report}", version=version)
    output.note(f"{found['title']}, version {found['version']} of {found['newest']}")
    output.result(found, found["text"].removesuffix("\n"))


@app.command()
def save(
    report: ReportId,
    file: Source,
    based_on: Annotated[int, typer.Option(min=1, metavar="N", help="The version that you edited.")],
    title: Annotated[str | None, typer.Option(metavar="TEXT")] = None,
) -> None:
    """Save a file as the next version. Refused if someone has saved one since yours."""
    if title is None:
        title = server().get(f"/reports/{report}", version=based_on)["title"]
    body = {"title": title, "text": read_text(file), "based_on": based_on}
    _print_saved(server().send("PUT", f"/reports/{report}", json=body))


@app.command()
def pin(
    report: ReportId,
    view: Annotated[str, typer.Argument(metavar="charts|compare|sweep|layers")],
    query: Annotated[list[str], typer.Argument(metavar="NAME=VALUE")],
    title: Annotated[str, typer.Option(metavar="TEXT")] = "",
) -> None:
    """Add a view to the end of a report.

    As in: pin 3 compare base=12 candidate=13
    """
    values: dict[str, list[str]] = {}
    for text in query:
        for name, value in pairs("A pin", [text]).items():
            values.setdefault(name, []).append(value)
    written = server().post("/pin", {"view": view, "title": title, "query": values})
    _print_saved(server().post(f"/reports/{report}/append", written))


@app.command()
def history(report: ReportId) -> None:
    """List a report's versions."""
    output.listing(server().get(f"/reports/{report}/versions"), _VERSION_COLUMNS, "")


@app.command()
def export(
    report: ReportId,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write one HTML file instead.")] = None,
    version: Version = None,
) -> None:
    """Print a report as GitHub Markdown."""
    if html:
        _write(html, server().get(f"/reports/{report}/html", version=version))
    else:
        markdown = server().get(f"/reports/{report}/markdown", version=version)
        output.result({"markdown": markdown}, markdown.rstrip())


@app.command()
def export_comparison(
    base: Annotated[str, typer.Argument(metavar="BASE")],
    candidates: Annotated[list[str], typer.Argument(metavar="CANDIDATE")],
    html: Annotated[Path, typer.Option(metavar="FILE")],
    primary: gate.Primary = None,
    ignore: gate.Ignore = None,
    threshold: gate.Threshold = None,
) -> None:
    """Write a comparison and its charts as one HTML file."""
    judging = {"primary": primary, "ignore": ignore, "threshold": threshold}
    _write(html, server().get("/compare/html", base=base, candidate=candidates, **judging))


@app.command()
def share(
    report: ReportId,
    name: Annotated[str, typer.Option(metavar="TEXT", help="Whom the link is for.")] = "",
    version: Version = None,
) -> None:
    """Print a link that shows one version to anyone who has it."""
    number = version or server().get(f"/reports/{report}")["version"]
    made = server().post(f"/reports/{report}/shares", {"version": number, "name": name})
    output.note(f"Link {made['id']} shows version {number}. It is printed only this once.")
    output.result(made, made["link"])


@app.command()
def links(report: ReportId) -> None:
    """List a report's share links."""
    columns = {
        "LINK": lambda link: link["id"],
        "FOR": lambda link: link["name"],
        "VERSION": lambda link: link["version"],
        "BY": lambda link: link["creator"],
        "MADE": lambda link: output.moment(link["created_at"]),
    }
    output.listing(server().get(f"/reports/{report}/shares"), columns, "It is not shared.")


@app.command()
def revoke(report: ReportId, link: Annotated[int, typer.Argument(metavar="LINK", min=0)]) -> None:
    """Make a share link stop working."""
    server().send("DELETE", f"/reports/{report}/shares/{link}")
    output.result({"id": link}, f"Revoked link {link}.")


@app.command()
def trash(report: ReportId) -> None:
    """Put a report in the trash, and revoke its links."""
    server().send("DELETE", f"/reports/{report}")
    output.result({"id": report}, f"Report {report} is in the trash.")


@app.command()
def restore(report: ReportId) -> None:
    """Take a report out of the trash."""
    _print_saved(server().post(f"/reports/{report}/restore"))


def _print_saved(report: Json) -> None:
    address = f"{server().url}/reports/{report['id']}"
    output.result(report, f"Report {report['id']} is at version {report['version']}: {address}")


def _write(path: Path, page: str) -> None:
    # As bytes, since the file's security policy holds a hash of its script, line ends included.
    path.write_bytes(page.encode())
    output.result({"file": str(path)}, f"Wrote {path}.")
