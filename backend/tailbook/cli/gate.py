"""What `run` and `compare` share as a gate: the options, the sides, the Markdown and the exit status."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from tailbook.analysis.selectors import condition
from tailbook.analysis.thresholds import Thresholds
from tailbook.cli import output
from tailbook.cli.common import BadInput, Status, Texts, repeated, server
from tailbook.cli.experiments import get_experiment
from tailbook.client.api import Json
from tailbook.measure.metric import MetricPattern

Primary = Annotated[Texts, repeated("--primary", "METRIC", "Judge by this metric.")]
Ignore = Annotated[Texts, repeated("--ignore", "KEY", "Match cells without this parameter.")]
Threshold = Annotated[
    Texts, repeated("--threshold", "[METRIC=]N%", "A loss up to this is not worse, for one metric or all.")
]


@dataclass(frozen=True)
class Judging:
    """Its fields are the options."""

    is_gate: Annotated[
        bool,
        typer.Option(
            "--gate", help="Exit with 1 if worse, mixed or lacking a primary metric; with 4 if inconclusive."
        ),
    ] = False
    allow_inconclusive: Annotated[
        bool, typer.Option("--allow-inconclusive", help="Let an inconclusive gate pass.")
    ] = False
    primary: Primary = None
    ignore: Ignore = None
    threshold: Threshold = None
    prints_markdown: Annotated[
        bool, typer.Option("--markdown", help="Print Markdown, as for a pull request.")
    ] = False
    markdown_file: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Write that Markdown to a file.")
    ] = None

    def prepare(self) -> None:
        """Finds bad input before a run is spent on it, and leaves no earlier verdict in the file."""
        if self.markdown_file:
            self.markdown_file.write_text("")
        try:
            flag = "--threshold"
            Thresholds.parse(self.threshold or ())
            flag = "--primary"
            for text in self.primary or ():
                MetricPattern.parse(text)
        except ValueError as error:
            raise BadInput(f"{flag}: {error}.") from None

    def compare(self, base: str, candidates: list[str]) -> Json:
        options = {"primary": self.primary, "ignore": self.ignore, "threshold": self.threshold}
        comparison: Json = server().get("/compare", base=base, candidate=candidates, **options)
        if self.prints_markdown or self.markdown_file:
            # By ids, since another run may have become the latest in between.
            sides = [comparison["base"], *(each["candidate"] for each in comparison["comparisons"])]
            base, *candidates = (side["fixed_selector"] for side in sides)
            route = "/compare/comment" if self.is_gate else "/compare/markdown"
            comparison["markdown"] = server().get(route, base=base, candidate=candidates, **options)
        return comparison

    def save(self, markdown: str) -> None:
        if self.markdown_file:
            self.markdown_file.write_text(markdown, encoding="utf-8")

    def exit_if_gate(self, comparison: Json | None) -> None:
        if not self.is_gate:
            return
        if not comparison or comparison["gate"] == "failed":
            raise typer.Exit(Status.FAILED)
        if comparison["gate"] != "passed" and not self.allow_inconclusive:
            raise typer.Exit(Status.INCONCLUSIVE)


def variants(spec: Json, plan: Json) -> list[str]:
    """A condition for each value that the spec compares by, the baseline first; none unless it is swept."""
    compare = spec["compare"]
    values = [output.spelled(value) for value in plan["matrix"].get(compare["by"], [])] if compare else []
    if len(values) < 2:
        return []
    values.sort(key=lambda value: value != output.spelled(compare["baseline"]))
    return [condition(compare["by"], value) for value in values]


def variant_sides(run: Json) -> list[str]:
    """The selectors of what the run's spec compares. An import has no spec."""
    if not run["version"]:
        return []
    spec = get_experiment(run["experiment"], run["version"])["spec"]
    return [f"{run['id']}:{variant}" for variant in variants(spec, run)]
