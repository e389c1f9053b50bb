"""Where notifications go. Credentials come from standard input, which no process listing shows."""

import base64
import getpass
import secrets
import sys
import time
from typing import Annotated, Literal

import typer

from tailbook.cli import output
from tailbook.cli.common import BadInput, Status, Texts, given, group, repeated, server
from tailbook.client.api import Json, segment

app = group("Webhooks, Slack and email. For admins.")

On = Annotated[
    Texts, repeated("--on", "TOPIC,…", "failure, completion or regression; at first, not completion.")
]
Experiments = Annotated[Texts, repeated("--experiment", "NAME", "Only this one's news; '' for all.")]
Replace = Annotated[bool, typer.Option("--replace", help="Give an existing channel this destination.")]
DeliveryId = Annotated[int, typer.Argument(metavar="DELIVERY", min=0)]

_CHANNELS = "/notifications/channels"
_DELIVERIES = "/notifications/deliveries"
_POLL_SECONDS = 0.3
_WAIT_SECONDS = 90


@app.command()
def webhook(name: str, on: On = None, experiment: Experiments = None, replace: Replace = False) -> None:
    """Add a signed webhook, with its URL from standard input. Prints its new signing key, this once."""
    key = f"whsec_{base64.b64encode(secrets.token_bytes(32)).decode()}"
    destination = {"kind": "webhook", "url": _credential("URL"), "signing_key": key}
    channel = _save(name, destination, on, experiment, replace)
    output.note(f"Saved {name}. Give its receiver this signing key, which cannot be shown again:")
    output.result(channel | {"signing_key": key}, key)


@app.command()
def slack(name: str, on: On = None, experiment: Experiments = None, replace: Replace = False) -> None:
    """Add a Slack incoming webhook, with its URL from standard input."""
    destination = {"kind": "slack", "url": _credential("URL")}
    output.result(_save(name, destination, on, experiment, replace), _saved(name))


@app.command()
def email(
    name: str,
    to: Annotated[list[str], repeated("--to", "ADDRESS", "A recipient.")],
    sender: Annotated[str, typer.Option("--from", metavar="ADDRESS")],
    host: Annotated[str, typer.Option("--smtp", metavar="HOST", help="The mail server.")],
    port: Annotated[int | None, typer.Option(metavar="N", help="587, 465 or 25, by --security.")] = None,
    security: Literal["starttls", "tls", "none"] = "starttls",
    username: Annotated[str, typer.Option(help="Its password is read from standard input.")] = "",
    on: On = None,
    experiment: Experiments = None,
    replace: Replace = False,
) -> None:
    """Add recipients of mail."""
    destination = given(kind="email", host=host, port=port, security=security, sender=sender, recipients=to)
    if username:
        destination |= {"username": username, "password": _credential("Password")}
    output.result(_save(name, destination, on, experiment, replace), _saved(name))


@app.command("list")
def list_channels() -> None:
    """List the channels."""
    output.listing(
        server().get(_CHANNELS),
        {
            "NAME": lambda channel: channel["name"],
            "KIND": lambda channel: channel["kind"],
            "GOES TO": lambda channel: channel["target"],
            "ON": lambda channel: "paused" if channel["paused"] else channel["topics"],
            "EXPERIMENTS": lambda channel: channel["experiments"] or "all",
        },
        "No channels. Add one with `tailbook notify webhook`, `slack` or `email`.",
    )


@app.command()
def change(
    name: str,
    on: On = None,
    experiment: Experiments = None,
    paused: Annotated[
        bool | None, typer.Option("--pause/--resume", help="Send nothing, or send again.")
    ] = None,
) -> None:
    """Change what a channel is told."""
    body = _subscription(on, experiment) | given(paused=paused)
    output.result(server().send("PATCH", _path(name), json=body), f"Changed {name}.")


@app.command()
def remove(name: str) -> None:
    """Delete a channel, with its deliveries."""
    server().send("DELETE", _path(name))
    output.result({"name": name}, f"Removed the channel {name}.")


@app.command("test")
def send_test(name: str) -> None:
    """Send a test message, and exit with 1 unless it arrives."""
    _await_attempt(server().post(f"{_path(name)}/test"))


@app.command()
def deliveries(
    channel: Annotated[str | None, typer.Argument(metavar="NAME")] = None,
    limit: Annotated[int | None, typer.Option(metavar="N")] = None,
) -> None:
    """List the recent deliveries, newest first."""
    output.listing(
        server().get(_DELIVERIES, channel=channel, limit=limit),
        {
            "ID": lambda delivery: delivery["id"],
            "WHEN": lambda delivery: output.moment(delivery["created_at"]),
            "CHANNEL": lambda delivery: delivery["channel"],
            "STATE": lambda delivery: delivery["state"],
            "ATTEMPTS": lambda delivery: delivery["attempts"],
            "MESSAGE": lambda delivery: delivery["summary"],
            "ERROR": lambda delivery: delivery["error"],
        },
        "Nothing has been sent. Try `tailbook notify test NAME`.",
    )


@app.command()
def retry(delivery_id: DeliveryId) -> None:
    """Send a message again now, and exit with 1 unless it arrives."""
    _await_attempt(server().post(f"{_DELIVERIES}/{delivery_id}/retry"))


def _path(name: str) -> str:
    return f"{_CHANNELS}/{segment(name)}"


def _credential(what: str) -> str:
    text = getpass.getpass(f"{what}: ") if sys.stdin.isatty() else sys.stdin.readline()
    if not (text := text.removeprefix("\ufeff").rstrip("\r\n")):
        raise BadInput(f"{what}: give it on standard input.")
    return text


def _subscription(on: Texts, experiments: Texts) -> Json:
    return given(
        topics=[topic for text in on for topic in text.split(",")] if on else None,
        experiments=list(filter(None, experiments)) if experiments else None,
    )


def _save(name: str, destination: Json, on: Texts, experiments: Texts, replace: bool) -> Json:
    body = {"destination": destination, **_subscription(on, experiments)}
    if replace:
        return dict(server().send("PATCH", _path(name), json=body))
    return dict(server().post(_CHANNELS, {"name": name, **body}))


def _saved(name: str) -> str:
    return f"Saved {name}. Try it with `tailbook notify test {name}`."


def _await_attempt(queued: Json) -> None:
    delivery, deadline = queued, time.monotonic() + _WAIT_SECONDS
    # The end of an attempt moves the due time, or clears it.
    while delivery["due_at"] == queued["due_at"] and time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        delivery = server().get(f"{_DELIVERIES}/{queued['id']}")
    if delivery["state"] == "delivered":
        output.result(delivery, f"Delivered to {delivery['channel']}.")
        return
    waiting = "It is still waiting, for a worker of the default queue or for the channel's earlier messages."
    output.result(delivery, waiting if delivery["due_at"] == queued["due_at"] else delivery["error"])
    raise typer.Exit(Status.FAILED)
