"""Replies of Prometheus's query API: /api/v1/query_range, and /api/v1/query."""

from dataclasses import replace

from tailbook.formats.block import Block
from tailbook.formats.json_objects import JsonError, JsonObject, read_object
from tailbook.formats.observers.monitors.prometheus_series import Samples, scrape_evidence
from tailbook.formats.observers.monitors.tags import chosen_name
from tailbook.formats.stream import JSON_GAP
from tailbook.formats.text import Text


class PrometheusReply(Block):
    format = "prometheus-query"
    tool = "prometheus"
    observer = "Prometheus"
    start = (
        rf'\{{{JSON_GAP}"status": *(?:"success",{JSON_GAP}(?:"isPartial": *\w+,{JSON_GAP})?'
        rf'"data": *\{{{JSON_GAP}"result(?:Type)?":|"error",{JSON_GAP}"errorType":)'
    )

    def read(self, text: Text) -> None:
        try:
            reply = read_object(text)
            if reply.get("status") != "success":
                self.warn(f"this is an error reply, and holds no data: {str(reply.get('error'))[:300]}")
                return
            if notes := reply.get("warnings") or (reply.get("isPartial") and "the results are partial"):
                self.warn(f"the server warns: {str(notes)[:300]}")
            results = reply.child("data").children("result")
            if not results:
                self.warn("Prometheus's reply has no series: the query matched nothing in its time range")
            series = [self._samples(result) for result in results]
        except JsonError as error:
            self.warn(f"Prometheus's reply is left out: {error}", error.line)
            return
        # What a function or an operator gives has no name, and is a plain value: neither counter nor bucket.
        name = chosen_name(self.source.input.name) or "value"
        series = [each if each.name else _as_plain(each, name) for each in series if each.values]
        self.found = scrape_evidence(self, series, {name: "gauge"})

    def _samples(self, result: JsonObject) -> Samples:
        labels = {name: str(value) for name, value in result.child("metric").items()}
        samples = Samples(labels.pop("__name__", ""), labels, result.line)
        if result.keys() & {"histogram", "histograms"}:
            self.warn("native histograms are not read; query histogram_quantile of them", result.line)
        try:
            for stamp, value in [result["value"]] if "value" in result else result.get("values", []):
                if not 0 <= stamp < 1e11:
                    raise ValueError
                samples.add(stamp, stamp, float(value))
        except (OverflowError, TypeError, ValueError) as error:
            raise JsonError("its points are not pairs of a time and a number", result.line) from error
        return samples


def _as_plain(samples: Samples, name: str) -> Samples:
    labels = {"up_to" if label == "le" else label: value for label, value in samples.labels.items()}
    return replace(samples, name=name, labels=labels)
