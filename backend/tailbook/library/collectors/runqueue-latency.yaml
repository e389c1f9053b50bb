name: runqueue-latency
description: How long threads that are ready to run wait for a CPU.
titles: {runqueue: Run queue}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
check: check_bpf sched/sched_switch
run: |
  find_roots
  trace runqueue '
  tracepoint:sched:sched_wakeup, tracepoint:sched:sched_wakeup_new /TRACED(args->pid)/ {
    @tb_queued[args->pid] = nsecs;
  }
  tracepoint:sched:sched_switch {
    if (TRACED(args->prev_pid)) {
      // With none of the low bits set, it was preempted and is still runnable.
      if ((args->prev_state & 255) == 0) { @tb_queued[args->prev_pid] = nsecs; }
      else { delete(@tb_queued[args->prev_pid]); }
    }
    $queued = @tb_queued[args->next_pid];
    if ($queued) { $ns = nsecs - $queued; delete(@tb_queued[args->next_pid]); RECORD(0); }
  }'
ready: is_ready
report: require_traced
overhead:
  slowdown: 0.08
  interval: [-0.013, 0.165]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
