"""Comparisons as CSV, with values in base units."""

import csv
import io
import re
from collections.abc import Sequence

from tailbook.analysis.parameters import as_text
from tailbook.results.comparing.comparisons import Comparison

FORMULA = r"^\s*[=+\-@]"

_COLUMNS = "unit primary base candidate change interval_low interval_high n_base n_candidate p verdict"


def render(comparisons: Sequence[Comparison]) -> str:
    names = sorted({name for one in comparisons for row in one.judgement.rows for name in row.params})
    text = io.StringIO()
    writer = csv.writer(text)
    parameters = [f"param.{name}" for name in names]
    writer.writerow(["base_selector", "candidate_selector", "metric", *parameters, *_COLUMNS.split()])
    for one in comparisons:
        for row in one.judgement.rows:
            cells = [
                *(one.base.selector.text, one.candidate.selector.text, row.metric),
                *(row.params.get(name) for name in names),
                *(row.unit, row.primary, row.base, row.candidate, row.change),
                *(row.interval or (None, None)),
                *(*row.n, row.p, row.verdict),
            ]
            writer.writerow(map(inert, cells))
    return text.getvalue()


def inert(value: object) -> str:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if isinstance(value, str) and re.match(FORMULA, value):
        return f"'{value}"
    return "" if value is None else as_text(value)
