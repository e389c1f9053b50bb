name: futex-wait
description: How long threads wait on futexes, which are behind locks, condition variables and idle pools.
titles: {futex: Futex}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
check: check_bpf syscalls/sys_enter_futex
run: |
  find_roots
  trace futex '
  tracepoint:syscalls:sys_enter_futex /TRACED(tid)/ {
    // WAIT, LOCK_PI, WAIT_BITSET, WAIT_REQUEUE_PI and LOCK_PI2, without their flags.
    $op = args->op & 127;
    if ($op == 0 || $op == 6 || $op == 9 || $op == 11 || $op == 13) { @tb_start[tid] = nsecs; }
  }
  tracepoint:syscalls:sys_exit_futex /@tb_start[tid]/ {
    $ns = nsecs - @tb_start[tid]; delete(@tb_start[tid]); RECORD(0);
  }'
ready: is_ready
report: require_traced
overhead:
  slowdown: 0.117
  interval: [0.073, 0.16]
  workload: "two Python threads that wake each other in turn, on 2 CPUs"
