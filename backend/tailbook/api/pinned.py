"""Answers a pin with the route of its view, so that a report and a page can never disagree."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, get_origin
from urllib.parse import urlencode

from pydantic import BaseModel, ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from tailbook.analysis.parameters import as_text
from tailbook.api.routes import compare, layers, results, sweeps
from tailbook.api.schemas.compare import CompareQuery
from tailbook.api.schemas.layers import LayersQuery
from tailbook.api.schemas.reports import Document, PinOut
from tailbook.api.schemas.results import ChartQuery
from tailbook.api.schemas.sweeps import SweepQuery
from tailbook.auth.models import User
from tailbook.core.database import now
from tailbook.core.errors import BadInput, NotFound, Refusal
from tailbook.core.queries import among
from tailbook.core.settings import settings
from tailbook.reports import pins, prose
from tailbook.reports.pins import Pin
from tailbook.results import selections
from tailbook.results.charts import building
from tailbook.results.charts.shapes import View
from tailbook.results.markup import escape
from tailbook.runs.models import Run

# The real cause may list the run's other metrics, labels or parameter values.
_GONE = "Its results are not available here. The report's authors can see why."
_SOMEONE = "Someone"


@dataclass(frozen=True)
class _View:
    query: type[BaseModel]
    answer: Callable[[Session, User, Any], object]


_VIEWS: dict[pins.View, _View] = {
    "charts": _View(ChartQuery, lambda db, _, query: results.charts_of(db, query)),
    "compare": _View(CompareQuery, compare.compare),
    "sweep": _View(SweepQuery, sweeps.get_sweep),
    "layers": _View(LayersQuery, layers.get_layers),
}


def pin_of(view: pins.View, title: str, query: Mapping[str, Any]) -> Pin:
    """Leaves out what is empty or the view's default, to keep the text short."""
    defaults = {name: field.default for name, field in _VIEWS[view].query.model_fields.items()}
    given = {name: value for name, value in query.items() if value not in (None, [], defaults.get(name))}
    lists = {name: value if isinstance(value, list) else [value] for name, value in given.items()}
    pin = Pin(view, title, {name: list(map(as_text, values)) for name, values in lists.items()})
    _query(pin)
    return pin


def resolve(db: Session, user: User, text: str, only_runs: Mapping[str, list[int]] | None = None) -> PinOut:
    title = ""
    try:
        pin = Pin.parse(text)
        title = pin.title
        if only_runs is not None:
            pin = pin.confined_to(only_runs)
        query = _query(pin)
        _refuse_trashed(db, pin)
        reply = _VIEWS[pin.view].answer(db, user, query)
    except Refusal as refusal:
        return PinOut(title=title, problem=refusal.message)
    return PinOut.model_validate({"title": title, "page": _page(db, pin), pin.view: reply})


def document(
    db: Session,
    user: User,
    title: str,
    text: str,
    saved_at: datetime | None = None,
    only_runs: Mapping[str, list[int]] | None = None,
) -> Document:
    """For readers without an account. A pin's own text, which they would not see, is replaced by a number."""
    content = prose.parse(text)
    drawn: dict[str, PinOut] = {}
    for node in prose.walk(content):
        if node.tag == "pin":
            resolved = resolve(db, user, node.text, only_runs)
            node.text = str(len(drawn))
            drawn[node.text] = _for_outsiders(resolved)
    return Document.model_validate(
        {"title": title, "saved_at": saved_at, "drawn_at": now(), "content": content, "pins": drawn}
    )


def as_markdown(db: Session, user: User, text: str) -> str:
    """A comparison becomes its tables, and any other view a link."""
    title = ""
    try:
        pin = Pin.parse(text)
        title, query = escape(pin.title), _query(pin)
        _refuse_trashed(db, pin)
        tables = ""
        if isinstance(query, CompareQuery):
            tables = f"\n\n{compare.compare_markdown(db, user, query)}"
        elif isinstance(query, ChartQuery):  # a link needs none of the drawing, which a long run makes slow
            building.choose(db, query.select, query.chart, View(query.pixels, query.start, query.end))
        else:
            _VIEWS[pin.view].answer(db, user, query)
    except Refusal as refusal:
        return f"> {title or 'This pin'} cannot be shown: {escape(refusal.message)}"
    return f"[{title or 'Open in Tailbook'}](<{settings().public_url}{_page(db, pin)}>){tables}"


def _for_outsiders(pin: PinOut) -> PinOut:
    """Without people's names, and without what the reply holds only for the controls of the view's page."""
    if pin.charts:
        drawn = {part for chart in pin.charts.charts for part in chart.id.split("|")}
        pin.charts.available = [entry for entry in pin.charts.available if entry.id in drawn]
    if pin.sweep:
        pin.sweep.available, pin.sweep.dimensions = [], []
    if pin.layers:
        pin.layers.profiles = []
    for comparison in pin.compare.comparisons if pin.compare else []:
        comparison.rerun = None
        for exclusion in comparison.excluded:
            exclusion.sentence = exclusion.sentence.replace(exclusion.user, _SOMEONE, 1)
            exclusion.user = _SOMEONE
    return pin.model_copy(update={"page": None, "problem": pin.problem and _GONE})


def _query(pin: Pin) -> BaseModel:
    model = _VIEWS[pin.view].query
    given: dict[str, Sequence[str] | str] = {}
    for name, values in pin.query.items():
        if name not in model.model_fields:
            raise BadInput(name[:80], f"a {pin.view} pin has only {', '.join(model.model_fields)}")
        is_list = get_origin(model.model_fields[name].annotation) is list
        if len(values) > 1 and not is_list:
            raise BadInput(name, "is given twice")
        given[name] = values if is_list else values[0]
    try:
        return model.model_validate(given)
    except ValidationError as error:
        first = error.errors()[0]
        raise BadInput(".".join(map(str, first["loc"][:1])), first["msg"]) from None


def _refuse_trashed(db: Session, pin: Pin) -> None:
    run_ids = {run_id for selector in pin.selectors for run_id in selector.run_ids}
    if trashed := db.scalar(select(Run.id).where(among(Run.id, run_ids), Run.trashed_at.is_not(None))):
        raise NotFound(f"Run {trashed} is in the trash. Restore it to see this again.")


def _page(db: Session, pin: Pin) -> str:
    """The nearest that an address comes to the pin. A run's page cannot select by parameter."""
    query = dict(pin.query)
    selectors = [text for name in ("select", "base", "candidate") for text in query.pop(name, [])]
    if pin.view == "sweep":
        query = {"tab": ["sweep"]} | {f"sweep.{name}": values for name, values in query.items()}
    if len(selectors) > 1:
        path, query = "/compare", {"run": selectors} | query
    else:
        (found,) = selections.resolve(db, [("select", selectors[0])])
        path, conditions = f"/runs/{found.runs[0].id}", found.selector.conditions
        query |= {name: [conditions[f"@{name}"]] for name in ("cell", "trial") if f"@{name}" in conditions}
    query.pop("pixels", None)
    return f"{path}?{urlencode(query, doseq=True)}" if query else path
