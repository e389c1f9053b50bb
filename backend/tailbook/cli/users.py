from typing import Annotated, Literal

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, given, group, server

app = group("People and their roles.")

Role = Literal["viewer", "member", "admin"]


@app.command()
def invite(email: str, role: Role = "member") -> None:
    """Print a one-time link, for you to pass on, with which a person joins."""
    invitation = server().post("/invitations", {"email": email, "role": role})
    output.result(invitation, invitation["link"])


@app.command("list")
def list_users() -> None:
    """List the people who have joined."""
    output.listing(
        server().get("/users"),
        {
            "EMAIL": lambda user: user["email"],
            "NAME": lambda user: user["name"],
            "ROLE": lambda user: "archived" if user["archived"] else user["role"],
        },
        "Nobody has joined. Invite someone with `tailbook user invite EMAIL`.",
    )


@app.command("change")
def change_user(
    email: str,
    role: Role | None = None,
    archived: Annotated[
        bool | None, typer.Option("--archive/--restore", help="End or return access.")
    ] = None,
) -> None:
    """Change a person's role, or end their access."""
    user = server().send("PATCH", _user_path(email), json=given(role=role, archived=archived))
    output.result(user, f"{user['email']}: {'archived' if user['archived'] else user['role']}")


@app.command()
def reset(email: str) -> None:
    """Print a one-time link, for you to pass on, with which a person sets a new password."""
    link = server().post(f"{_user_path(email)}/reset")
    output.result(link, link["link"])


def _user_path(email: str) -> str:
    people = {user["email"]: user["id"] for user in server().get("/users")}
    if email.lower() not in people:
        raise BadInput(f"There is no user {email}.")
    return f"/users/{people[email.lower()]}"


@app.command()
def invitations() -> None:
    """List the invitations that have not been used."""
    output.listing(
        server().get("/invitations"),
        {
            "ID": lambda invitation: invitation["id"],
            "EMAIL": lambda invitation: invitation["email"],
            "ROLE": lambda invitation: invitation["role"],
            "EXPIRES": lambda invitation: output.moment(invitation["expires_at"]),
        },
        "No open invitations.",
    )


@app.command()
def withdraw(invitation_id: Annotated[int, typer.Argument(metavar="ID")]) -> None:
    """Withdraw an invitation."""
    server().send("DELETE", f"/invitations/{invitation_id}")
    output.result({"id": invitation_id}, f"Withdrew invitation {invitation_id}.")
