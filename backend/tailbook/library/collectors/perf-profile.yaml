name: perf-profile
description: Where CPU time goes, as stacks for a flame graph.
titles: {profile: Profile}
requires: [perf]
sudo: true
target: optional
include: [common.sh, target.sh, perf.sh]
params:
  frequency: {type: integer, default: 99, min: 1, max: 10000, description: Samples a second on each CPU.}
  unwind:
    type: choice
    choices: [fp, dwarf]
    default: fp
    description: dwarf also follows programs built without frame pointers, but costs far more.
check: check_perf
run: record profile --event cpu-clock --freq "$frequency" --call-graph "$unwind" --clockid CLOCK_REALTIME
ready: is_ready
stop_signal: INT
report: |
  require_seen
  [ -s "$TB_COLLECTOR.began" ] || exit 0
  export LC_ALL=C
  { perf script --input "$TB_COLLECTOR.data" --fields comm,time,ip,sym --no-inline --show-lost-events ||
    : >"$TB_COLLECTOR.failed"; } | awk -v edge="$(cat "$TB_COLLECTOR.began")" '
    function close_stack() {
      if (program != "") { samples[program stack]++; total++ }
      program = stack = ""
    }
    function close_second(    each) {
      printf "at %.6f\ntotal samples count %d\n", edge, total
      for (each in samples) print "tally stacks stack", samples[each], each
      split("", samples)
      edge++
    }
    BEGIN { print "tailbook-samples: profile"; close_second() }
    /PERF_RECORD_LOST/ { print "warning perf lost samples; lower the frequency"; next }
    /^\t/ { sub(/^[ \t]*[0-9a-f]+ /, ""); gsub(/;/, ":"); stack = ";" $0 stack; next }
    match($0, / +[0-9]+\.[0-9]+: *$/) {
      close_stack()
      while (substr($0, RSTART) + 0 >= edge) close_second()
      program = substr($0, 1, RSTART - 1)
      gsub(/;/, ":", program)
    }
    END { close_stack(); close_second() }'
  [ ! -e "$TB_COLLECTOR.failed" ]
overhead:
  slowdown: 0.117
  interval: [0.025, 0.201]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
