"""What a host is made of: one script, and the parser of what it prints."""

import re
import shlex
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict

KNOWN_TOOLS = (
    "fio",
    "pgbench",
    "postgres",
    "psql",
    "iostat",
    "bpftrace",
    "perf",
    "strace",
    "sysbench",
    "iotop",
)

_SCRIPT = r"""
echo '== system'
echo "hostname=$(uname -n)"
echo "kernel=$(uname -r)"
echo "architecture=$(uname -m)"
echo "user=$(id -un)"
(. /etc/os-release && echo "os=$PRETTY_NAME")
read -r value </sys/devices/system/cpu/cpu0/cpufreq/scaling_governor && echo "cpu_governor=$value"
{ [ "$(id -u)" = 0 ] || sudo -n sh -c : </dev/null; } && echo sudo=true
echo '== cpu'; grep -E '^(processor|model name|CPU part)' /proc/cpuinfo
echo '== memory'; grep MemTotal /proc/meminfo
echo '== mounts'; cat /proc/mounts
echo '== devices'
for device in /sys/block/*; do
  printf '%s' "${device##*/}"
  for file in size queue/rotational queue/scheduler queue/write_cache device/model; do
    read -r value <"$device/$file" || value=
    printf '\t%s' "$value"
  done
  echo
done
echo '== tools'
for tool in $versioned; do
  command -v "$tool" >/dev/null || continue
  case $tool in iostat) flag=-V ;; *) flag=--version ;; esac
  printf '%s\t%s\n' "$tool" "$("$tool" $flag </dev/null 2>&1 | head -n 1)"
done
for tool in $others; do
  command -v "$tool" >/dev/null && printf '%s\t\n' "$tool"
done
true
"""

_STORAGE_WITHOUT_A_DEVICE = {"overlay", "nfs", "nfs4", "cifs", "ceph", "zfs", "lustre", "virtiofs", "9p"}


class _Fact(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)


class Mount(_Fact):
    path: str
    device: str
    type: str
    options: str


class Device(_Fact):
    name: str
    size_bytes: int
    rotational: bool
    scheduler: str | None
    write_cache: str | None
    model: str | None


class Facts(_Fact):
    hostname: str | None = None
    user: str | None = None
    sudo: bool = False  # root, or sudo without a password
    os: str | None = None
    kernel: str | None = None
    architecture: str | None = None
    cpu_model: str | None = None
    cpus: int | None = None
    cpu_governor: str | None = None
    memory_bytes: int | None = None
    mounts: list[Mount] = []
    devices: list[Device] = []
    tools: dict[str, str] = {}  # name to version; "" where it is there, and the version is unknown
    missing_tools: list[str] = []

    def with_other_tools_of(self, earlier: "Facts") -> "Facts":
        """Keeps what was known of the tools that were not asked about this time."""
        kept = {name: version for name, version in earlier.tools.items() if name not in self.missing_tools}
        tools = kept | self.tools
        missing = sorted({*earlier.missing_tools, *self.missing_tools} - tools.keys())
        return self.model_copy(update={"tools": tools, "missing_tools": missing})


def script(required: Iterable[str]) -> str:
    """Only known tools are asked for a version: an unknown program might do anything with the flag."""
    others = " ".join(sorted(set(required) - set(KNOWN_TOOLS)))
    variables = f"versioned={shlex.quote(' '.join(KNOWN_TOOLS))} others={shlex.quote(others)}"
    return f"(export LC_ALL=C; {variables}\n{_SCRIPT}) 2>/dev/null"


def parse(output: str, required: Iterable[str]) -> Facts:
    sections = {
        name: body.splitlines()
        for name, _, body in (part.partition("\n") for part in f"\n{output}".split("\n== "))
    }
    cpu = [
        (key.strip(), value.strip()) for key, _, value in (line.partition(":") for line in sections["cpu"])
    ]
    tools = {name: _version(text) for name, _, text in (line.partition("\t") for line in sections["tools"])}
    return Facts.model_validate(
        {
            **dict(line.partition("=")[::2] for line in sections["system"]),
            "cpu_model": next((value for key, value in cpu if key != "processor"), None),
            "cpus": sum(key == "processor" for key, _ in cpu) or None,
            "memory_bytes": next((int(line.split()[1]) * 1024 for line in sections["memory"]), None),
            "mounts": [mount for line in sections["mounts"] if (mount := _mount(line))],
            "devices": [device for line in sections["devices"] if (device := _device(line))],
            "tools": tools,
            "missing_tools": sorted({*KNOWN_TOOLS, *required} - tools.keys()),
        }
    )


def _version(first_line: str) -> str:
    match = re.search(r"\d+(?:\.\d+)+[\w.-]*", first_line)
    return match[0] if match else ""


def _mount(line: str) -> Mount | None:
    # The kernel writes a space in a path as \040.
    fields = [re.sub(r"\\([0-7]{3})", lambda match: chr(int(match[1], 8)), field) for field in line.split()]
    device, path, kind, options = fields[:4]
    is_storage = (
        device.startswith("/dev/") or kind in _STORAGE_WITHOUT_A_DEVICE or path in ("/", "/tmp", "/var/tmp")
    )
    if not is_storage or kind == "squashfs" or path.startswith(("/var/lib/docker/", "/run/")):
        return None
    return Mount(path=path, device=device, type=kind, options=options[:300])


def _device(line: str) -> Device | None:
    name, sectors, rotational, schedulers, write_cache, model = line.split("\t", 5)
    if sectors in ("", "0"):
        return None
    chosen = re.search(r"\[(.+)\]", schedulers)
    return Device(
        name=name,
        size_bytes=int(sectors) * 512,  # sysfs counts 512-byte sectors, whatever the device's own size
        rotational=rotational == "1",
        scheduler=chosen[1] if chosen else schedulers or None,
        write_cache=write_cache or None,
        model=model or None,
    )
