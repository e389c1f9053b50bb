"""Which of Linux's block devices add up to a host's I/O without counting any of it twice."""

import re
from collections.abc import Collection

_DISK = (
    r"(?:s|v|xv|h)d[a-z]+|dasd[a-z]+|fio[a-z]|(?:cciss/c\d+d|nvme\d+(?:c\d+)?n|mmcblk|rbd|nbd|pmem|ublkb)\d+"
)
_DEVICE = re.compile(rf"(?P<disk>{_DISK})(?P<partition>p?\d+)?")
_NVME_PATH = re.compile(r"(nvme\d+)c\d+(n\d+)")


def separate_devices(names: Collection[str]) -> list[str]:
    """Disks, and partitions whose disk is not listed.

    Device-mapper, RAID, loop and cache devices and iostat's groups pass their I/O on to those, and zram is
    memory. A multipath NVMe namespace is counted through its paths. One device by itself is its own total.
    """
    if len(names) == 1:
        return list(names)
    with_paths = {path[1] + path[2] for name in names if (path := _NVME_PATH.fullmatch(name))}
    return [
        name
        for name in names
        if (device := _DEVICE.fullmatch(name))
        and device["disk"] not in with_paths
        and not (device["partition"] and device["disk"] in names)
    ]
