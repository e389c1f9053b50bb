"""How `--help` is laid out."""

from typing import Any

from typer.core import TyperArgument, TyperGroup

# By what a person has come to do.
SECTIONS = {
    "Start": "serve home doctor",
    "Run experiments": "run rerun retry cancel queue logs collectors experiment schedule",
    "Bring in results": "import parse blocks correct reparse archive",
    "Read and compare": "runs show compare exclude include trends change bisect artifact export",
    "Keep history in order": "edit label star unstar baseline view trash untrash",
    "Write up": "note report",
    "Hosts and access": "host lift-quarantine secret token user audit",
    "Look after a server": "notify storage backup restore key service",
}


class Sectioned(TyperGroup):
    """Typer's own panels are only drawn by Rich, which would read `[ROLE]` in a help text as markup."""

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        room = formatter.width - width - 4  # after the indent and the gap
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                formatter.write_dl(
                    [
                        (name.ljust(width), self.commands[name].get_short_help_str(room))
                        for name in names.split()
                    ]
                )


def tidy_arguments(group: TyperGroup) -> None:
    """Names them in capitals, and lists under the usage line only those that have more to say."""
    for command in group.commands.values():
        if isinstance(command, TyperGroup):
            tidy_arguments(command)
        for argument in command.params:
            if isinstance(argument, TyperArgument):
                argument.metavar = argument.metavar or argument.name.upper()
                argument.hidden = not argument.help
