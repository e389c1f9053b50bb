from typing import Annotated, Literal

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, group, server

app = group("API tokens, which act with your role.")

Scope = Literal["read", "import", "write", "full"]


@app.command("create")
def create_token(
    name: str,
    scope: Annotated[Scope, typer.Option(help="Each includes those before it.")] = "full",
    days: Annotated[
        int | None, typer.Option(metavar="N", help="Until it expires; a year by default.")
    ] = None,
    no_expiry: Annotated[bool, typer.Option("--no-expiry", help="Keep it until it is revoked.")] = False,
) -> None:
    """Print a new token. It cannot be shown again."""
    if no_expiry and days is not None:
        raise BadInput("Give either --days or --no-expiry.")
    expiry = {"expires_in_days": days} if no_expiry or days is not None else {}
    token = server().post("/tokens", {"name": name, "scope": scope, **expiry})
    if token["expires_at"]:
        output.note(f"It expires on {output.moment(token['expires_at'])}.")
    output.result(token, token["token"])


@app.command("list")
def list_tokens() -> None:
    """List your tokens; an admin sees everyone's."""
    output.listing(
        server().get("/tokens"),
        {
            "ID": lambda token: token["id"],
            "NAME": lambda token: token["name"],
            "USER": lambda token: token["user"]["name"],
            "SCOPE": lambda token: token["scope"],
            "EXPIRES": lambda token: output.moment(token["expires_at"]) or "never",
            "CREATED": lambda token: output.moment(token["created_at"]),
            "LAST USED": lambda token: output.moment(token["last_used_at"]) or "never",
        },
        "No tokens. Make one with `tailbook token create NAME`.",
    )


@app.command("revoke")
def revoke_token(token_id: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """End a token at once."""
    server().send("DELETE", f"/tokens/{token_id}")
    output.result({"id": token_id}, f"Revoked token {token_id}.")
