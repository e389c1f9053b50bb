"""Collectors: tracers and samplers that run beside a step. Each is a YAML file in `library/collectors/`."""

import re
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Literal

from pydantic import Field

from tailbook.spec.problems import choose_from
from tailbook.spec.schema import (
    CollectPattern,
    Identifier,
    Name,
    Observe,
    Param,
    Script,
    Section,
    Tool,
    Value,
)
from tailbook.spec.values import coerce, secret_params
from tailbook.spec.yaml_tree import Tree

READY_SECONDS = 120
REPORT_SECONDS = 1800
OVERHEAD_SECONDS = READY_SECONDS + REPORT_SECONDS + 60  # the most that collectors add to a step

TARGET_PARAMS = {
    name: Param(type="string", default="", label=label, description=description)
    for name, label, description in (
        ("process", "Process name", "The target, as ps shows it. It may start after the collector."),
        ("pid_command", "Command for process ids", "The target by a command that prints its process ids."),
        ("container", "Container", "The target by the name of its Docker or Podman container."),
    )
}


class Overhead(Section):
    """The share of a workload's throughput that the collector cost in paired trials."""

    slowdown: float
    interval: tuple[float, float]  # 95% confidence
    workload: str


class Collector(Section):
    name: Name
    description: str
    titles: dict[Identifier, str] = Field({})  # what people call each metric source that is its own
    params: dict[Identifier, Param] = Field({})
    requires: list[Tool] = Field([])
    sudo: bool = False
    sudo_if_allowed: bool = False  # for one that sees more as root
    target: Literal["optional", "required"] | None = None  # adds TARGET_PARAMS to the file's `params`
    overhead: Overhead | None = None  # written by benchmarks/collectors.py
    helpers: str = ""  # goes before each script. In the file it is `include`, a list of files beside it
    check: Script | None = None  # before the run; if it fails, what it printed is the mend
    source: Literal["datadog", "prometheus"] | None = None  # what it queries, once for all nodes
    run: str = ""  # until it is stopped at the step's end, or ends by itself with status 0
    ready: Script | None = None
    stop_signal: Literal["INT", ""] = ""  # comes before TERM
    report: Script | None = None  # once it has stopped
    collect: list[CollectPattern] = Field([])  # `$TB_COLLECTOR` stands for that variable's value

    def script(self, text: str) -> str:
        return f"{self.helpers}\n{text}"

    def is_fetched(self, settings: Mapping[str, Value]) -> bool:
        """Whether a worker makes its query, and no host has a part in it, since keys never go to one."""
        has_key = any(settings.get(name) for name in secret_params(self.params))
        return bool(self.source) and (has_key or not self.run)

    def settings(self, observe: Observe, params: Mapping[str, Value]) -> dict[str, Value]:
        given = {name: param.default for name, param in self.params.items()} | resolved(observe, params)
        return {name: coerce(self.params[name], value) for name, value in given.items() if value is not None}

    def faults(self, values: Mapping[str, Value], given: Collection[str]) -> Iterator[tuple[str, str]]:
        """Each faulty setting and its mend. `given` may name more, whose values are not known yet."""
        for name in given:
            if name not in self.params:
                yield name, f"{self.name} has no such setting; {choose_from(name, self.params)}"
        if self.target:
            choices = "process, pid_command or container"
            if len(named := [name for name in TARGET_PARAMS if values.get(name, "") != ""]) > 1:
                yield named[1], f"give only one of {choices}"
            elif self.target == "required" and all(
                name not in given or values.get(name) == "" for name in TARGET_PARAMS
            ):
                yield "process", f"{self.name} needs a target; give {choices}"
        for name, param in self.params.items():
            if name not in given and param.default is None:
                yield name, f"is required. {param.description}".strip()
            elif name in values:
                try:
                    coerce(param, values[name])
                except ValueError as error:
                    yield name, str(error)


def reference(value: Value) -> str | None:
    """The parameter that a setting such as `$clients` stands for."""
    match = re.fullmatch(r"\$([a-z][a-z0-9_]*)", str(value))
    return match[1] if match else None


def resolved(observe: Observe, params: Mapping[str, Value]) -> dict[str, Value]:
    return {
        name: params[key] if (key := reference(value)) else value for name, value in observe.settings.items()
    }


def _target_params(target: str) -> dict[str, Param]:
    if target == "required":
        return TARGET_PARAMS
    process = TARGET_PARAMS["process"]
    description = f"{process.description} With no target, the whole host."
    return TARGET_PARAMS | {"process": process.model_copy(update={"description": description})}


@cache
def catalogue() -> dict[str, Collector]:
    folder = files("tailbook.library") / "collectors"
    found = {}
    for path in sorted(folder.iterdir(), key=lambda path: path.name):
        if path.name.endswith(".yaml"):
            document = Tree.read(path.read_text(encoding="utf-8")).data
            assert isinstance(document, dict), f"{path.name} is not a mapping"
            included = [(folder / name).read_text(encoding="utf-8") for name in document.pop("include", [])]
            if "target" in document:
                document["params"] = _target_params(document["target"]) | document.get("params", {})
            collector = Collector.model_validate(document | {"helpers": "\n".join(included)})
            found[collector.name] = collector
    return found
