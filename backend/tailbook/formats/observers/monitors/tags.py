"""Names, labels and units for the series of a metrics system."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from tailbook.measure.units import Unit

RATE_UNITS: dict[Unit | None, Unit] = {"count": "ops/s", "B": "B/s", "s": "ratio"}
_PROVENANCE = re.compile(
    r"(?:kube_|exported_)?(?:host(?:_?name)?|instance(?:[-_]id)?|nodename|node|pod(?:_name)?|container_id|pid)"
)
_RESERVED = {"role", "step", "block"}  # the labels that tell a trial's outputs apart


def plain_name(text: str) -> str:
    return "_".join(re.findall(r"[A-Za-z0-9_]+", text[:300])) or "value"


def chosen_name(file_name: str) -> str | None:
    """A reply does not hold the name that its collector was given for it, so its file's name does."""
    match = re.search(r"\.([a-z][a-z0-9_]*)\.reply$", file_name)
    return match[1] if match else None


def lasting_labels(series: Sequence[tuple[str, Mapping[str, str]]]) -> list[dict[str, str]]:
    """Tags without host names and PIDs. Series that then look alike get the label `series`, from 1."""
    kept = [
        {
            f"tag_{name}" if name in _RESERVED else plain_name(name): value
            for name, value in tags.items()
            if not _PROVENANCE.fullmatch(name)
        }
        for _, tags in series
    ]
    keys = [(name, *sorted(labels.items())) for (name, _), labels in zip(series, kept, strict=True)]
    alike, seen = Counter(keys), Counter[object]()
    for index in sorted(range(len(series)), key=lambda index: sorted(series[index][1].items())):
        if alike[keys[index]] > 1:
            seen[keys[index]] += 1
            kept[index]["series"] = str(seen[keys[index]])
    return kept
