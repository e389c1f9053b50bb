name: bpftrace
description: A bpftrace script of your own.
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
  script:
    type: string
    multiline: true
    description: 'TRACED(tid) tests for the target, and RECORD("key"); adds the nanoseconds in $ns to a histogram.'
check: check_bpf
run: |
  find_roots
  output=$TB_COLLECTOR.out head=$TB_COLLECTOR.head
  trace "bpftrace key" "$script"
ready: is_ready
report: |
  [ -e "$TB_COLLECTOR.out" ] || exit 0
  require_traced "$TB_COLLECTOR.out"
  own='^end |^\{"type": "[a-z]*", "data": (\{"@|")tb_|^\{"type": "cat", "data": "[0-9.]+ [0-9.]+\\n"'
  { cat "$TB_COLLECTOR.head"; grep -E "$own" "$TB_COLLECTOR.out" || true; } >"$TB_COLLECTOR.trace"
  grep -Ev "$own" "$TB_COLLECTOR.out" || true
collect: [$TB_COLLECTOR.trace]
overhead:
  slowdown: 0.066
  interval: [-0.043, 0.164]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
