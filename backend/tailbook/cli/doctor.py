import os
from collections.abc import Iterator
from dataclasses import asdict

import typer

from tailbook.cli import output
from tailbook.cli.common import Status, server
from tailbook.client.api import Json, Refused, Unavailable

app = typer.Typer()


@app.command()
def doctor() -> None:
    """Check the installation, and say how to mend each fault.

    With TAILBOOK_URL it asks that server. Exits with 1 if there is an error; warnings leave it at 0.
    """
    checks = list(_from_afar() if os.environ.get("TAILBOOK_URL") else _on_this_machine())
    output.result({"checks": checks}, _show)
    if any(check["severity"] == "error" for check in checks):
        raise typer.Exit(Status.FAILED)


def _check(severity: str, message: str, code: str | None = None, mend: str | None = None) -> Json:
    return {"code": code, "severity": severity, "message": message, "mend": mend}


def _on_this_machine() -> Iterator[Json]:
    from tailbook.upkeep.doctor import examine

    for finding in examine():
        yield _check("ok", finding) if isinstance(finding, str) else asdict(finding)


def _from_afar() -> Iterator[Json]:
    from importlib.metadata import version  # slow to import, and every command imports this module

    try:
        status = server().get("/status")
    except Unavailable as error:
        mend = "Correct TAILBOOK_URL, or run `tailbook doctor` on the server."
        yield _check("error", str(error), "no-api", mend)
        return
    except Refused as error:
        mend = "Make a token under Settings, and set TAILBOOK_TOKEN to it."
        yield _check("error", str(error), "token", mend)
        return
    yield _check("ok", f"The API answers at {server().url}, and accepts the token.")
    if status["version"] != version("tailbook"):
        message = f"The server runs Tailbook {status['version']}, and this is {version('tailbook')}."
        yield _check("warning", message, "other-version", "Install the server's version here.")
    yield from status["faults"] or [_check("ok", "The server reports no fault.")]


def _show(document: Json) -> None:
    for check in document["checks"]:
        output.say(f"{check['severity']:8} {check['message']}")
        if check["mend"]:
            output.say(f"{'':8} {check['mend']}")
