name: perf-trace
description: A table of system calls for each thread, from perf trace.
requires: [perf]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh, perf.sh]
check: check_perf; check_tracepoints raw_syscalls/sys_enter
# Recorded first, since a live `perf trace --pid` does not follow children.
run: |
  record perf --event raw_syscalls:sys_enter --exclude-perf --event raw_syscalls:sys_exit --exclude-perf \
    --count 1 --raw-samples --mmap-pages 2048
ready: is_ready
stop_signal: INT
report: |
  require_seen
  [ -s "$TB_COLLECTOR.began" ] || exit 0
  LC_ALL=C perf trace --input "$TB_COLLECTOR.data" --summary --output "$TB_COLLECTOR.summary" 2>"$TB_COLLECTOR.log" ||
    fail "$(cat "$TB_COLLECTOR.log")"
  cat "$TB_COLLECTOR.summary"
  ! grep -qw lost "$TB_COLLECTOR.log" ||
    printf '%s\n' "tailbook-samples: perf" "warning perf lost events, so its counts are too low"
overhead:
  slowdown: 0.218
  interval: [0.16, 0.272]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
