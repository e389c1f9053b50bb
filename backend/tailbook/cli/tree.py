"""All commands. Those that need more than the client import it only when they run."""

import sys
from typing import Annotated

import typer
from typer.core import TyperGroup

from tailbook.cli import (
    archives,
    artifacts,
    audit,
    bisect,
    collectors,
    compare,
    completion,
    contents,
    curation,
    doctor,
    experiments,
    exports,
    hosts,
    imports,
    notes,
    notifications,
    output,
    parse,
    reports,
    runs,
    schedules,
    secrets,
    serve,
    services,
    storage,
    submit,
    tokens,
    trends,
    upkeep,
    users,
)
from tailbook.cli.common import BadInput, Status
from tailbook.client.api import Refused, Unavailable

_COMMANDS = (
    *(serve, doctor, submit, runs, collectors, parse, imports),
    *(compare, trends, bisect, exports, curation, audit, upkeep),
)
_GROUPS = {
    "archive": archives.app,
    "artifact": artifacts.app,
    "baseline": curation.baselines,
    "change": trends.changes,
    "experiment": experiments.app,
    "host": hosts.app,
    "key": upkeep.keys,
    "note": notes.app,
    "notify": notifications.app,
    "report": reports.app,
    "schedule": schedules.app,
    "secret": secrets.app,
    "service": services.app,
    "storage": storage.app,
    "token": tokens.app,
    "user": users.app,
    "view": curation.views,
}

app = typer.Typer(
    cls=contents.Sectioned,
    help="A team's lab notebook for database and storage performance.",
    epilog="`tailbook COMMAND --help` has a command's options. TAILBOOK_URL and TAILBOOK_TOKEN name a "
    "server; without them it is that of `tailbook serve`.",
    context_settings={"help_option_names": ["--help", "-h"]},
    no_args_is_help=True,
    rich_markup_mode=None,
)
for module in _COMMANDS:
    app.add_typer(module.app)
for group_name, commands in _GROUPS.items():
    app.add_typer(commands, name=group_name)


def _print_version(chosen: bool) -> None:
    if chosen:
        from importlib.metadata import version  # slow to import

        output.say(version("tailbook"))
        raise typer.Exit


def _note_json(chosen: bool) -> None:
    if chosen:
        output.choose_json()


@app.callback()
def _before_any_command(
    _: Annotated[
        bool,
        typer.Option("--json", callback=_note_json, expose_value=False, help="Print one JSON document."),
    ] = False,
    __: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, expose_value=False, help="Print Tailbook's version."
        ),
    ] = False,
) -> None:
    pass


def _share_json(group: TyperGroup) -> None:
    """So that `--json` may stand anywhere on the line."""
    (json,) = (option for option in group.params if "--json" in option.opts)
    for name, command in group.commands.items():
        if name != "serve":
            command.params.append(json)
        if isinstance(command, TyperGroup):
            _share_json(command)


def command_tree() -> TyperGroup:
    tree = typer.main.get_group(app)
    _share_json(tree)
    contents.tidy_arguments(tree)
    completion.add_to(tree)
    return tree


def run() -> None:
    try:
        command_tree()()
    except (BadInput, Refused) as error:
        output.note(str(error))
        sys.exit(Status.BAD_INPUT)
    except UnicodeEncodeError:
        output.note("An argument is not UTF-8 text.")
        sys.exit(Status.BAD_INPUT)
    except OSError as error:
        output.note(f"{error.filename}: {error.strerror}." if error.filename else str(error))
        sys.exit(Status.BAD_INPUT)
    except Unavailable as error:
        output.note(str(error))
        sys.exit(Status.NO_SERVER)
