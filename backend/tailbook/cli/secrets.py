import getpass
import sys
from typing import Annotated

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, group, server
from tailbook.client.api import segment

app = group("Values that steps get by name. They are never shown.")


@app.command("set")
def set_secret(
    name: str,
    shared: Annotated[
        bool, typer.Option("--shared", help="Let every member use it, and so read it.")
    ] = False,
    address: Annotated[
        str | None,
        typer.Option(help="A Datadog site or a server's URL. It then goes only there, and never to a step."),
    ] = None,
) -> None:
    """Save a secret from standard input, without its last line break."""
    try:
        value = getpass.getpass("Value: ") if sys.stdin.isatty() else sys.stdin.buffer.read().decode()
    except UnicodeDecodeError:
        raise BadInput("A secret must be UTF-8 text; encode other data with base64.") from None
    body = {"value": value.removesuffix("\n"), "shared": shared, "address": address}
    output.result(server().send("PUT", f"/secrets/{segment(name)}", json=body), f"Saved the secret {name}.")


@app.command("list")
def list_secrets() -> None:
    """List the secrets that you may give to a run."""
    output.listing(
        server().get("/secrets"),
        {
            "NAME": lambda secret: secret["name"],
            "OWNER": lambda secret: secret["owner"]["name"],
            "SHARED": lambda secret: secret["shared"],
            "GOES TO": lambda secret: secret["address"] or "steps",
            "UPDATED": lambda secret: output.moment(secret["updated_at"]),
        },
        "No secrets. Save one with `tailbook secret set NAME`.",
    )


@app.command("remove")
def remove_secret(name: str) -> None:
    """Delete a secret."""
    server().send("DELETE", f"/secrets/{segment(name)}")
    output.result({"name": name}, f"Removed the secret {name}.")
