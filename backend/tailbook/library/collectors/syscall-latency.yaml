name: syscall-latency
description: The latency and rate of each system call, file I/O a second, and the time in calls by program.
titles: {syscall: System call}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
check: check_bpf raw_syscalls/sys_enter
run: |
  find_roots
  trace "syscall call" '
  tracepoint:raw_syscalls:sys_enter /TRACED(tid) && comm != "bpftrace"/ { @tb_start[tid] = nsecs; }
  tracepoint:raw_syscalls:sys_exit {
    $start = @tb_start[tid];
    if ($start) {
      $ns = nsecs - $start; delete(@tb_start[tid]); RECORD(args->id);
      @tb_programs[comm] = sum($ns);
      if (args->ret < 0 && args->ret > -4096) { @tb_errors[args->id] = count(); }
    }
  }' programs errors
ready: is_ready
report: require_traced
overhead:
  slowdown: 0.225
  interval: [0.153, 0.291]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
