"""History's filters as options, which `runs`, `export` and `view save` share."""

from typing import Annotated, Any, Literal

import typer

from tailbook.cli.common import BadInput, Texts, repeated, server
from tailbook.cli.options import shared
from tailbook.client.api import Json


def _flag(name: str, description: str) -> Any:
    return typer.Option(name, help=description, show_default=False)


def _query(
    view: Annotated[str | None, typer.Option(metavar="NAME", help="Start from this saved view.")] = None,
    experiment: Annotated[Texts, repeated("--experiment", "NAME", "Of this experiment.")] = None,
    label: Annotated[Texts, repeated("--label", "K=V", "With this label.")] = None,
    param: Annotated[Texts, repeated("--param", "K=V", "With this parameter value.")] = None,
    state: Annotated[Texts, repeated("--state", "STATE", "In this state.")] = None,
    host: Annotated[Texts, repeated("--host", "HOST", "On this host.")] = None,
    user: Annotated[Texts, repeated("--user", "EMAIL", "Submitted by this person.")] = None,
    metric: Annotated[Texts, repeated("--metric", "CONDITION", "Such as 'fio.latency.p99 < 5 ms'.")] = None,
    q: Annotated[
        str | None, typer.Option("--search", metavar="WORDS", help="In the title, name, labels or notes.")
    ] = None,
    since: Annotated[
        str | None, typer.Option(metavar="TIME", help="ISO 8601, or an age: 12h, 7d, 2w.")
    ] = None,
    until: Annotated[str | None, typer.Option(metavar="TIME", help="Like --since.")] = None,
    starred: Annotated[bool, _flag("--starred", "Only starred runs.")] = False,
    baseline: Annotated[bool, _flag("--baseline", "Only baselines.")] = False,
    trashed: Annotated[bool, _flag("--trashed", "The trash instead.")] = False,
    column: Annotated[Texts, repeated("--column", "KEY", "A metric, param:NAME or label:NAME.")] = None,
    sort: Annotated[
        str | None, typer.Option(metavar="KEY", help="id, date, finished, duration, experiment or a column.")
    ] = None,
    order: Annotated[Literal["asc", "desc"] | None, typer.Option(help="desc unless given.")] = None,
) -> Json:
    given = {name: value for name, value in locals().items() if value and name != "view"}
    return (dict(find_view(view)["query"]) if view else {}) | given


with_filters = shared("filters", _query)


def find_view(name: str) -> Json:
    """By its name or its id. One's own comes before those that others share."""
    views = server().get("/views")
    found = [view for view in views if view["name"] == name] or [v for v in views if str(v["id"]) == name]
    if not found:
        raise BadInput(f"There is no view {name}; `tailbook view list` shows those there are.")
    if len(found) > 1 and not found[0]["is_own"]:
        ids = " or ".join(f"{view['id']} ({view['owner']})" for view in found)
        raise BadInput(f"Several people share a view {name}; give its id: {ids}.")
    return dict(found[0])
