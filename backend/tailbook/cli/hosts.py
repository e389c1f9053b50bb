from pathlib import Path
from typing import Annotated

import typer

from tailbook.cli import output
from tailbook.cli.common import Status, Texts, given, group, pairs, read_text, repeated, server
from tailbook.cli.options import shared
from tailbook.client.api import Json, segment
from tailbook.measure.units import format_value

app = group("The machines that runs use, over SSH.")

DESTINATION = "USER@ADDRESS[:PORT]"


def _settings(
    jump: Annotated[str | None, typer.Option(metavar="HOST", help="Reach it through this host.")] = None,
    var: Annotated[Texts, repeated("--var", "K=V", "A variable for its scripts.")] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A private key, in place of Tailbook's own.")
    ] = None,
    host_key: Annotated[
        str | None, typer.Option(metavar="LINE", help="Pin this, not the key first offered.")
    ] = None,
    queue: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of the workers that can reach it.")
    ] = None,
    prefix: Annotated[
        str | None, typer.Option("--exec", metavar="PREFIX", help="Such as 'docker exec -i db'.")
    ] = None,
    admin_only: Annotated[
        bool | None, typer.Option("--admin-only/--all-members", help="Who may run on it.")
    ] = None,
    allow: Annotated[Texts, repeated("--allow", "EMAIL", "Limit it to admins and these people.")] = None,
) -> Json:
    settings = given(
        jump=jump,
        variables=pairs("--var", var) or None,
        private_key=key and read_text(key),
        host_key=host_key,
        queue=queue,
        exec_prefix=prefix,
        admin_only=admin_only,
        people=[email for email in allow if email] if allow else [] if admin_only else None,
    )
    # An empty argument clears the setting.
    return {name: None if value == "" else value for name, value in settings.items()}


@app.command()
@shared("settings", _settings)
def add(name: str, destination: Annotated[str, typer.Argument(metavar=DESTINATION)], settings: Json) -> None:
    """Add a host, and print the line for its authorized_keys."""
    host = server().post("/hosts", {"name": name, "destination": destination, **settings})
    output.note(
        f"Added {name}. Make sure that this line is in ~/.ssh/authorized_keys of {host['destination']}, "
        f"then run `tailbook host check {name}`."
    )
    output.result(host, host["authorized_keys_line"])


@app.command()
@shared("settings", _settings)
def change(
    name: str,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Its new name.")] = None,
    destination: Annotated[str | None, typer.Option(metavar=DESTINATION, help="Its new address.")] = None,
    *,
    settings: Json,
) -> None:
    """Change the settings given.

    --var and --allow replace all earlier ones; --jump '' and --exec '' clear theirs.
    """
    body = given(name=rename, destination=destination) | settings
    output.result(server().send("PATCH", f"/hosts/{segment(name)}", json=body), _print_host)


@app.command("list")
def list_hosts() -> None:
    """List the hosts, and the runs that hold or wait for them."""
    output.listing(
        server().get("/hosts"),
        {
            "NAME": lambda host: host["name"],
            "DESTINATION": lambda host: host["destination"],
            "JUMP": lambda host: host["jump"],
            "LAST CHECK": _last_check,
            "RUNS": _claims,
        },
        f"No hosts. Add one with `tailbook host add NAME {DESTINATION}`.",
    )


@app.command()
def show(name: str) -> None:
    """Show a host's settings, keys and last known facts."""
    output.result(server().get(f"/hosts/{segment(name)}"), _print_host)


@app.command()
def check(name: str) -> None:
    """Log in, and report sudo and the tools that are there. Exits with 1 if that fails."""
    host = server().post(f"/hosts/{segment(name)}/check")
    output.result(host, _print_host)
    if host["check_error"]:
        raise typer.Exit(Status.FAILED)


@app.command()
def trust(name: str, fingerprint: str) -> None:
    """Accept a changed host key, after comparing its fingerprint with the host's own."""
    host = server().post(f"/hosts/{segment(name)}/trust", {"fingerprint": fingerprint})
    output.result(host, f"{name} is now pinned to {host['host_key_fingerprint']}.")


@app.command()
def remove(name: str) -> None:
    """Remove a host. Its runs keep their facts."""
    server().send("DELETE", f"/hosts/{segment(name)}")
    output.result({"name": name}, f"Removed {name}.")


def machine(facts: Json | None) -> str:
    if not facts:
        return ""
    parts = [
        facts["os"],
        facts["kernel"],
        facts["cpus"] and f"{facts['cpus']} × {facts['cpu_model'] or 'CPU'}",
        facts["memory_bytes"] and format_value(facts["memory_bytes"], "B"),
    ]
    return ", ".join(filter(None, parts))


def _last_check(host: Json) -> str:
    if not host["checked_at"]:
        return "never"
    return f"{output.moment(host['checked_at'])}, {host['check_error'] or 'reachable'}"


def _claims(host: Json) -> str:
    return ", ".join(f"run {claim['run_id']} ({claim['kind']})" for claim in host["claims"])


def _print_host(host: Json) -> None:
    facts = host["facts"] or {}
    output.fields(
        {
            "Host": host["name"],
            "Destination": host["destination"],
            "Jump": host["jump"],
            "Exec prefix": host["exec_prefix"],
            "Queue": host["queue"],
            "Variables": host["variables"],
            "Open to": ", ".join(["admins", *(person["email"] for person in host["people"])])
            if host["admin_only"]
            else "all members",
            "Tailbook's key": host["authorized_keys_line"],
            "Host key": host["host_key_fingerprint"],
            "Refused host key": host["offered_fingerprint"],
            "Runs": _claims(host),
            "Last check": _last_check(host),
            "Machine": machine(facts),
            "Sudo": {True: "yes", False: "no"}[facts["sudo"]] if "sudo" in facts else None,
            **{tool: version or "present" for tool, version in sorted(facts.get("tools", {}).items())},
            "Missing tools": facts.get("missing_tools"),
        }
    )
