"""Which of pgbench's files come from the same run, and what its command line says about them."""

import re
from collections.abc import Hashable, Sequence

from tailbook.formats.block import Block
from tailbook.formats.tools.pgbench.summary import summaries_among

_LOG_NAME = re.compile(r"(.*?\.\d+)(?:\.\d+)?")  # prefix.PID, and .THREAD for all but the first thread


class ThreadLog(Block):
    """A log of which each thread writes its own."""

    format = "pgbench-log"
    tool = "pgbench"
    begin = float("inf")  # Unix times
    end = float("-inf")

    @property
    def run_name(self) -> str | None:
        match = _LOG_NAME.fullmatch(self.source.input.name)
        return match[1] if match else None

    @property
    def is_sampled(self) -> bool:
        return "--sampling-rate" in (self.source.input.command or "")


def runs_of(logs: Sequence[ThreadLog]) -> list[list[ThreadLog]]:
    """Logs by run, in order of time: by their names, or if those were changed, by running at once."""
    named: dict[str, list[ThreadLog]] = {}
    unnamed: list[list[ThreadLog]] = []
    end = float("-inf")
    for log in sorted(logs, key=lambda log: log.begin):
        if log.run_name:
            named.setdefault(log.run_name, []).append(log)
            continue
        if log.begin > end or not unnamed or any(other.source is log.source for other in unnamed[-1]):
            unnamed.append([])
        unnamed[-1].append(log)
        end = max(end, log.end)
    return sorted([*named.values(), *unnamed], key=lambda run: run[0].begin)


def pair_in_order(runs: Sequence[Hashable], peers: Sequence[Block]) -> Sequence[Hashable]:
    """Execution keys for successive runs: their summaries, if there is one each. Nothing else is safe."""
    summaries = summaries_among(peers)
    if len(summaries) == len(runs):
        return summaries
    return ["the only pgbench run"] if len(runs) == 1 and not summaries else runs
