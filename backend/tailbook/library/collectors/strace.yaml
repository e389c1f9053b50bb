name: strace
description: System calls as strace sees them. It stops the target at every call, so use it to learn what is called, not how fast.
requires: [strace]
sudo: true
target: required
include: [common.sh, target.sh]
params:
  mode:
    type: choice
    choices: [summary, timings]
    default: summary
    description: A table for the whole step, or a line for each call.
  calls: {type: string, default: all, pattern: '[\w%!?,]+', description: 'Such as pread64,fsync or %file.'}
run: |
  has_target || fail "Give a target: process, pid_command or container."
  find_roots
  wait_for_target strace
  # -w counts wall time, and -s 0 keeps the target's data out of the log.
  case $mode in summary) set -- -c -w ;; timings) set -- -T -ttt -s 0 ;; esac
  LC_ALL=C strace -f -e "trace=$calls" -o "$TB_COLLECTOR.strace" "$@" -p "$(joined_pids)" &
  tool=$!
  has_attached() {
    for pid in $pids; do ! grep -qs '^TracerPid:[[:space:]]*0' "/proc/$pid/status" || return 1; done
  }
  await $tool has_attached
  mark_ready
  outlast $tool
ready: is_ready
report: require_seen
collect: [$TB_COLLECTOR.strace]
overhead:
  slowdown: 0.802
  interval: [0.772, 0.827]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
