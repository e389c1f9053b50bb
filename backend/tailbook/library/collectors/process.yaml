name: process
description: CPU, storage I/O and peak memory of a process tree.
titles: {process: Process}
sudo_if_allowed: true
target: required
include: [common.sh, target.sh, bpf.sh, process.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
run: watch_processes
ready: is_ready
report: require_seen
overhead:
  slowdown: 0.044
  interval: [-0.057, 0.136]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
