"""Signs in a step's scalars: what limited it, and whether it measured what it was meant to."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tailbook.analysis.findings import Evidence, Sign
from tailbook.analysis.layers.readings import Reading, Readings
from tailbook.measure.units import format_value

# The names of all that is read here, so that no more need be loaded.
NAMES = (
    *("throughput", "iops", "bandwidth", "read_bandwidth", "total_latency"),
    *("cpu_busy", "cpu_user", "cpu_system", "cpu_steal", "cpu", "busiest_thread", "pressure"),
    *("time", "io_time", "transactions", "latency", "latency_spikes"),
)
_BUSY = 0.9
_BUSY_THREAD = 0.95
_IDLE_TARGET = 0.5  # of one CPU
_STEAL = 0.05
_WAITING = 0.5
_FROM_DISK = 0.1  # of what fio read
_MEMORY_SECONDS = 5e-6  # the quickest disks take about twice this
_STRAY_IOPS = 20  # an idle host does a few
_STRAY_SHARE = 0.001  # of transactions
_GO_LIMIT = 1e-3  # as in the Go trace's own count of spikes


@dataclass(frozen=True)
class Generators:
    """What is known to make the load, apart from what is being tested."""

    roles: Collection[str] = ()
    # The `role` and `collector` of each that watches it.
    collectors: Collection[tuple[str | None, str | None]] = ()

    def include(self, reading: Reading) -> bool:
        place = reading.role, reading.metric.labels.get("collector")
        return reading.role in self.roles or (reading.metric.source == "process" and place in self.collectors)


def signs(trial_id: int, step: Readings, generators: Generators) -> list[Sign]:
    return list(_Step(trial_id, step, generators).signs())


@dataclass(frozen=True)
class _Step:
    trial_id: int
    readings: Readings
    generators: Generators

    def signs(self) -> Iterator[Sign]:
        workload = self.readings.workload
        is_fio = workload is not None and workload.source == "fio"
        yield from self._cached_fio() if is_fio else self._idle_disks()
        yield from self._busy_cpus(is_fio)
        if not is_fio:  # which is meant to wait for I/O
            yield from self._waiting_for_io()
        yield from self._steal()
        yield from self._scheduling_spikes()

    def _sign(self, code: str, claim: str, detail: str, weight: float, basis: Reading) -> Sign:
        evidence = Evidence(self.trial_id, basis.metric.key, basis.artifact_id, basis.line)
        return Sign(code, claim, detail, weight, evidence)

    def _tested(self, path: str, **parts: str) -> list[Reading]:
        return [one for one in self.readings.each(path, **parts) if not self.generators.include(one)]

    def _is_where_load_runs(self, reading: Reading) -> bool:
        return not self.generators.roles or reading.role in self.generators.roles

    def _cached_fio(self) -> Iterator[Sign]:
        claim, each = "This storage test hardly read the disk", self.readings.each
        mend = "so it measured a cache; use direct I/O, or a file larger than memory"
        if not (read := self.readings.total("fio.bandwidth", op="read")) or not read.value:
            return
        latency = self.readings.total("fio.total_latency.mean", op="read")
        disks = each("block.bandwidth", op="read") or each("iostat.read_bandwidth")
        if disk := _highest([one for one in disks if self._is_where_load_runs(one)]):
            if disk.value < _FROM_DISK * read.value:
                detail = (
                    f"fio read {format_value(read.value, 'B/s')} and the disks{_on(disk)} "
                    f"{format_value(disk.value, 'B/s')}, so it measured a cache, or storage on another host"
                )
                yield self._sign("disk-hardly-read", claim, detail, 1 - disk.value / read.value, disk)
        elif latency and latency.value < _MEMORY_SECONDS:
            detail = f"a read took {format_value(latency.value, 's')}, which is quicker than a disk, {mend}"
            yield self._sign("disk-hardly-read", claim, detail, -latency.value, latency)

    def _idle_disks(self) -> Iterator[Sign]:
        """A workload whose disks are watched is taken to be about them."""
        workload = self.readings.workload
        disk = _highest(self._tested("block.iops") or self._tested("iostat.iops"))
        if (
            workload
            and disk
            and disk.value < min(workload.rate, max(_STRAY_IOPS, _STRAY_SHARE * workload.rate))
        ):
            detail = (
                f"the disks{_on(disk)} did {format_value(disk.value, None)} I/Os a second under "
                f"{format_value(workload.rate, None)} transactions, so it measured caches and not storage"
            )
            yield self._sign(
                "disk-hardly-read", "The workload hardly used the disk", detail, -disk.value, disk
            )

    def _busy_cpus(self, is_fio: bool) -> Iterator[Sign]:
        threads = [one for one in self.readings.each("process.busiest_thread") if one.value >= _BUSY_THREAD]
        busy = [
            *(
                (one, f"the CPUs{_on(one)} were {share:.0%} busy")
                for one, share in self._cpu_use()
                if share >= _BUSY
            ),
            *((one, f"one thread{_on(one)} used {min(one.value, 1):.0%} of a CPU") for one in threads),
        ]
        for reading, detail in busy:
            is_host = reading.metric.source != "process"
            if self.generators.include(reading) or (is_fio and is_host and self._is_where_load_runs(reading)):
                detail += ", so the result may be its limit and not that of what it tests"
                yield self._sign(
                    "load-saturated", "The load generator is saturated", detail, reading.value, reading
                )
            elif is_host and (target := self._idle_target(reading.role)):
                detail += (
                    f", though the watched processes used {target.value:.0%} of one, so times may be too long"
                )
                yield self._sign(
                    "cpus-contended", "Other work kept the CPUs busy", detail, reading.value, reading
                )
            elif self.readings.workload:
                yield self._sign("cpu-bound", "The workload is CPU-bound", detail, reading.value, reading)

    def _idle_target(self, role: str | None) -> Reading | None:
        target = _highest([one for one in self._tested("process.cpu") if one.role == role])
        return target if target and target.value < _IDLE_TARGET else None

    def _cpu_use(self) -> list[tuple[Reading, float]]:
        each = self.readings.each
        system = {frozenset(one.metric.labels.items()): one.value for one in each("iostat.cpu_system")}
        return [(one, one.value) for one in each("host.cpu_busy")] or [
            (one, one.value + system.get(frozenset(one.metric.labels.items()), 0))
            for one in each("iostat.cpu_user")
        ]

    def _waiting_for_io(self) -> Iterator[Sign]:
        busy_roles = {one.role for one, share in self._cpu_use() if share >= _BUSY}
        found = [
            (calls, share, f"I/O calls{_on(calls)} took {share:.0%} as long as the {noun}")
            for calls in self._tested("syscall.io_time")
            if "node" not in calls.metric.labels
            for noun, whole in self._whole_time(calls.role)
            if (share := calls.value / whole) >= _WAITING
            if calls.role not in busy_roles or self._waits_for_disks(calls.role, whole)
        ]
        found += [
            (one, one.value, f"tasks{_on(one)} waited for I/O {one.value:.0%} of the time")
            for one in self._tested("host.pressure", resource="io")
            if one.value >= _WAITING and one.role not in busy_roles
        ]
        for reading, share, detail in found[:1]:
            if self.readings.workload:
                yield self._sign("io-bound", "The workload is I/O-bound", detail, share, reading)

    def _whole_time(self, role: str | None) -> list[tuple[str, float]]:
        """In queries; for a server without probes, in the client's transactions."""
        queries, workload = self.readings.total("query.time", role), self.readings.workload
        if queries and queries.value:
            return [("queries", queries.value)]
        if workload and workload.latency and workload.count:
            return [("transactions", workload.latency * workload.count)]
        return []

    def _waits_for_disks(self, role: str | None, whole: float) -> bool:
        """On a busy host a call may be waiting for a CPU, so it takes the disks' own time to tell."""
        disks = self.readings.total("block.time", role)
        return bool(self._idle_target(role) and disks and disks.value >= _WAITING * whole)

    def _steal(self) -> Iterator[Sign]:
        steal = _highest(self.readings.each("host.cpu_steal") or self.readings.each("iostat.cpu_steal"))
        if steal and steal.value >= _STEAL:
            detail = f"{steal.value:.0%} of the CPU time{_on(steal)} was stolen by other machines' work"
            yield self._sign("cpu-steal", "The hypervisor took CPU time away", detail, steal.value, steal)

    def _scheduling_spikes(self) -> Iterator[Sign]:
        spikes = _highest(self.readings.each("schedstat.latency_spikes"))
        mean = spikes and self.readings.total("schedstat.latency.mean", spikes.role)
        if spikes and spikes.value and mean and mean.value < _GO_LIMIT:
            windows = "one window" if spikes.value == 1 else f"{spikes.value:,.0f} windows"
            average = format_value(mean.value, "s")
            detail = f"its p99 passes that in {windows} of 100 ms, though its mean is {average}"
            yield self._sign(
                "hidden-spike", "Go's scheduling latency spikes past 1 ms", detail, spikes.value, spikes
            )


def _highest(readings: list[Reading]) -> Reading | None:
    return max(readings, key=lambda reading: reading.value, default=None)


def _on(reading: Reading) -> str:
    node = reading.metric.labels.get("node")
    if reading.role:
        return f" of {reading.role}[{node}]" if node else f" of {reading.role}"
    return f" of node {node}" if node else ""
