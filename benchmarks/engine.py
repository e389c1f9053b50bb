"""Time the run engine over a real sshd on loopback: a step, a fetch, the load on a host, and 50 runs at once.

python -m benchmarks.engine    beside Ansible and scp
"""

import hashlib
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable
from datetime import datetime
from functools import partial

import psutil

from benchmarks import _peers
from benchmarks._logs import write_pgbench_log
from benchmarks._memory import peak_bytes
from benchmarks._timing import arguments, check, report, report_ratio, report_time, seconds, server
from tailbook.embedded.sshd import current_username
from tests.harness import runs
from tests.harness.hosts import Machine
from tests.harness.installation import wait_until

ANSIBLE = "2.19"
STEPS, ANSIBLE_STEPS = 200, 20
FETCH_LINES = 5_900_000  # of a pgbench log: 200 MB
WATCH_SECONDS = 40
RUNS_AT_ONCE = 50


def quietly(machine: Machine, spec: str) -> dict:
    """Runs a spec. Asks seldom whether it is over, since asking takes CPU from the worker."""
    run_id = runs.submit(machine.tailbook, spec, machine.name)
    while runs.fetch(machine.tailbook, run_id)["state"] in ("queued", "running"):
        time.sleep(1)
    run = runs.fetch(machine.tailbook, run_id)
    check(run["state"] == "succeeded", str(run["error"]))
    return run


def trial_seconds(machine: Machine, spec: str) -> float:
    (trial,) = quietly(machine, spec)["trials"]
    started, finished = (datetime.fromisoformat(trial[key]) for key in ("started_at", "finished_at"))
    return (finished - started).total_seconds()


def ssh_options(machine: Machine) -> list[str]:
    known = machine.folder / "known_hosts"
    known.write_text(f"[127.0.0.1]:{machine.sshd.port} {machine.sshd.host_key}\n")
    settings = {"Port": machine.sshd.port, "IdentityFile": machine.sshd.directory / "client_key"}
    settings |= {"UserKnownHostsFile": known, "User": current_username()}
    return ["-F", "none", *(f"-o{name}={value}" for name, value in settings.items())]


def our_step(machine: Machine) -> float:
    one, many = (
        trial_seconds(machine, "measure:\n" + "  - run: echo ok\n" * count) for count in (1, STEPS + 1)
    )
    return (many - one) / STEPS


def ansible_step(machine: Machine) -> float:
    program = _peers.install("ansible-core", ANSIBLE, "ansible-playbook")
    environment = os.environ | {
        "ANSIBLE_HOME": str(machine.folder / "ansible"),
        "ANSIBLE_REMOTE_TMP": str(machine.folder / "ansible"),
        "ANSIBLE_PIPELINING": "true",
        "ANSIBLE_PYTHON_INTERPRETER": sys.executable,
        "ANSIBLE_SSH_EXECUTABLE": str(machine.tailbook.tools / "ssh"),
        "ANSIBLE_SSH_ARGS": " ".join([*ssh_options(machine), "-oControlMaster=auto", "-oControlPersist=3s"]),
        "LC_ALL": "C.UTF-8",
    }

    def play(count: int) -> float:
        playbook = machine.folder / "play.yaml"
        playbook.write_text(
            "- hosts: all\n  gather_facts: false\n  tasks:\n" + "    - command: echo ok\n" * count
        )
        command = [program, "-i", "127.0.0.1,", playbook]
        streams = {"stdin": subprocess.DEVNULL, "capture_output": True}
        return seconds(partial(subprocess.run, command, env=environment, check=True, **streams))

    play(1)  # opens the connection that the next two share
    return (play(ANSIBLE_STEPS + 1) - play(1)) / ANSIBLE_STEPS


def steps(machine: Machine, repeats: int, peers: bool) -> None:
    rounds = [(our_step(machine), ansible_step(machine) if peers else 0) for _ in range(repeats)]
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    report_time("a trivial step, with its output stored", ours)
    if peers:
        report_time(f"Ansible {ANSIBLE}, pipelined", theirs)
        report_ratio("a step, faster than Ansible", theirs / ours, least=10)
    else:
        print("Ansible was not run, so the goal against it is not checked.")


def fetch(machine: Machine, repeats: int) -> None:
    log, copy = machine.folder / "log", machine.folder / "copy"
    write_pgbench_log(log, FETCH_LINES, 1)
    # Outside `measure`, so that it is stored and not parsed.
    spec = f"before_each: [{{run: ln -s {log} log, collect: [log]}}]\nmeasure: [{{run: 'true'}}]"
    tools = machine.tailbook.tools
    scp = [tools / "scp", "-q", "-S", tools / "ssh", *ssh_options(machine), f"127.0.0.1:{log}", copy]
    rounds = []
    for _ in range(repeats):
        copy.unlink(missing_ok=True)
        rounds.append((trial_seconds(machine, spec), seconds(partial(subprocess.run, scp, check=True))))
    ours, theirs = map(statistics.median, zip(*rounds, strict=True))
    (stored,) = runs.jobs(machine.tailbook, quietly(machine, spec)["id"])[0]["artifacts"]
    check(
        stored["sha256"] == hashlib.sha256(copy.read_bytes()).hexdigest(),
        "the stored file differs from scp's",
    )
    report_time(f"{stored['size'] / 1e6:.0f} MB fetched, hashed and committed", ours)
    report_time("scp", theirs)
    report_ratio("fetching, time against scp", ours / theirs, most=2)


def cpu_seconds(processes: Iterable[psutil.Process]) -> float:
    """With that of the children that they have waited for."""
    return sum(sum(process.cpu_times()[:4]) for process in processes)


def disturbance(machine: Machine) -> None:
    tailbook, started = machine.tailbook, machine.folder / "started"
    # The step prints a line each second, as pgbench does, and is not counted itself.
    step = f"echo $$ >{started}; for second in $(seq {WATCH_SECONDS + 10}); do echo $second; sleep 1; done"
    run_id = runs.submit(tailbook, f"measure: [{{run: '{step}'}}]", machine.name)
    own = psutil.Process(int(runs.wait_for_lines(started)[0]))
    time.sleep(5)
    shells = [process for process in machine.processes() if own not in (process, *process.parents())]
    sshd = [parent for shell in shells for parent in shell.parents() if parent.name().startswith("sshd")]
    on_host = {process for process in (*shells, *sshd) if process.is_running()}
    check(bool(sshd), "Tailbook's session was not found on the host")
    whole_server = set(psutil.Process(tailbook.process.pid).children(recursive=True))
    before = cpu_seconds(on_host), cpu_seconds(whole_server)
    time.sleep(WATCH_SECONDS)
    host, server_side = (
        (cpu_seconds(group) - start) / WATCH_SECONDS
        for group, start in zip((on_host, whole_server), before, strict=True)
    )
    report(
        "CPU on the host during a step (goal: under 0.5% of a core)",
        f"{host:.2%} {'met' if host < 0.005 else 'MISSED'}",
    )
    report("CPU of the whole server meanwhile, which `local` shares", f"{server_side:.2%}")
    runs.finish(tailbook, run_id)


def many_runs(machine: Machine) -> None:
    tailbook, ledger, gate = machine.tailbook, machine.folder / "ledger", machine.folder / "gate"
    step = f"echo $TB_RUN_ID >>{ledger}; until [ -e {gate} ]; do date; sleep 1; done"
    step += "; head -c 20000000 /dev/urandom"
    spec = f"exclusive: false\nbefore_each: [{{run: '{step}'}}]\nmeasure: [{{run: 'true'}}]"
    run_ids = [runs.submit(tailbook, spec, machine.name) for _ in range(RUNS_AT_ONCE)]
    runs.wait_for_lines(ledger, RUNS_AT_ONCE)
    gate.touch()
    wait_until(lambda: time.sleep(1) or not tailbook.api.get("/queue").json(), "the runs")
    check({runs.finish(tailbook, run_id)["state"] for run_id in run_ids} == {"succeeded"}, "a run failed")
    peak = peak_bytes([psutil.Process(tailbook.pid("run-worker"))])
    what = f"worker's peak memory, {RUNS_AT_ONCE} runs fetching 20 MB at once (goal: 1 GB)"
    report(what, f"{peak / 1e6:,.0f} MB {'met' if peak < 1e9 else 'MISSED'}")


def main() -> None:
    parser = arguments(__doc__, repeats=5)
    parser.add_argument("--only", choices=["steps", "fetch", "disturbance", "many"])
    options = parser.parse_args()
    with server() as tailbook, Machine(tailbook) as machine:
        machine.add()
        quietly(machine, "measure: [{run: 'true'}]")  # waits out the workers' start
        for name, measure in {
            "steps": partial(steps, machine, options.repeats, not options.alone),
            "fetch": partial(fetch, machine, options.repeats),
            "disturbance": partial(disturbance, machine),
            "many": partial(many_runs, machine),
        }.items():
            if options.only in (None, name):
                measure()


if __name__ == "__main__":
    main()
