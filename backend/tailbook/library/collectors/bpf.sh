# Runs a bpftrace program on a target. In the program:
#   TRACED(tid)     whether that thread belongs to the target
#   RECORD(keys);   counts the nanoseconds in $ns under these keys
# Maps are never cleared, since whatever happened between printing and clearing would be lost.

output=$TB_OUTPUT.stdout head=
names= # lines that give the numbers in keys their names
MAP_KEYS=32768
ROOT_PID_NAMESPACE='pid:[4026531836]'

# check_tracepoints GROUP/NAME...
check_tracepoints() {
  tracefs=/sys/kernel/tracing/events
  [ -d $tracefs ] || tracefs=/sys/kernel/debug/tracing/events
  [ -d $tracefs ] || fail "tracefs is not mounted. As root, run: mount -t tracefs tracefs /sys/kernel/tracing"
  for name; do
    [ -d "$tracefs/$name" ] || fail "The kernel has no tracepoint $name. Boot a distribution's standard kernel."
  done
}

check_bpf() {
  check_tracepoints syscalls/sys_enter_kill sched/sched_process_fork "$@"
  [ "$(readlink /proc/self/ns/pid)" = "$ROOT_PID_NAMESPACE" ] ||
    fail "This login is inside a container, whose process ids the kernel does not use. Add the machine itself as the host."
}

# A condition on `comm`. In octal escapes, so that the name cannot end the string.
is_named() {
  printf 'comm == "%s"' "$(printf %s "$process" | head -c 15 | od -An -v -to1 | tr ' ' '\\')"
}

# This shell names threads to the running program with `kill -0`, so none starts unnoticed while it compiles.
following() {
  cat <<END
tracepoint:syscalls:sys_enter_kill /pid == $$ && args->sig == 0/ {
  if (args->pid != $$) { @tb_traced[(uint64)args->pid] = 1; }
  else if (!@tb_is_up) { @tb_is_up = 1; TICK }
}
// bpftrace notices a stop that finds it awake only at its next event. This one prints nothing.
interval:ms:250 { @tb_beat = 1; clear(@tb_beat); }
END
  has_target || return 0
  cat <<'END'
tracepoint:sched:sched_process_fork /TRACED(tid)/ { @tb_traced[(uint64)args->child_pid] = 1; }
tracepoint:sched:sched_process_free { delete(@tb_traced[(uint64)args->pid]); }
END
  [ -z "$process" ] ||
    printf '%s\n' "tracepoint:sched:sched_process_exec /$(is_named)/ { @tb_traced[(uint64)tid] = 1; @tb_is_seen = 1; }"
}

# A bucket is named by its lower edge: the value's top four bits, which makes eight buckets to a doubling.
expanded() {
  if has_target; then traced='@tb_traced[(uint64)\1]'; else traced='(\1 != 0)'; fi
  smear='$tb_ns = (uint64)$ns; $tb_bits = $tb_ns;'
  for bits in 1 2 4 8 16 32; do smear="$smear \$tb_bits = \$tb_bits | (\$tb_bits >> $bits);"; done
  sed -e "s/TRACED(\([^()]*\))/$traced/g" \
    -e "s/RECORD(\([^;]*\));/$smear"' @tb_count[\1, $tb_ns - ($tb_ns \& ($tb_bits >> 4))] = count(); @tb_sum[\1] = sum($tb_ns);/g'
}

has_attached() {
  kill -0 $$
  grep -q '"tb_tick ' "$output"
}

# start_tracer PROGRAM: appends to the file $output, and sets $tracer once every probe is attached.
start_tracer() {
  tick='printf("tb_tick %s %llu", strftime("%s.%f", nsecs), nsecs);'
  { printf '%s\n' "$1"; { following; printf '%s\n' "${2:-}"; } | sed "s/TICK /$tick /"; } | expanded >"$TB_COLLECTOR.bt"
  : >>"$output"
  # The limit's name changed in bpftrace 0.20.
  TZ=UTC BPFTRACE_MAP_KEYS_MAX=$MAP_KEYS BPFTRACE_MAX_MAP_KEYS=$MAP_KEYS \
    bpftrace -B line -f json "$TB_COLLECTOR.bt" >>"$output" &
  tracer=$!
  await $tracer has_attached
  has_target || return 0
  for pass in first second; do # the second finds what was started during the first
    for pid in $(target_pids); do
      mark_seen
      for task in "/proc/$pid/task"/[0-9]*; do kill -0 "${task##*/}" 2>/dev/null || true; done
    done
  done
}

# trace "SOURCE [LABEL...]" PROGRAM [MAP...]: prints the maps every interval, and at the end.
trace() {
  # Not through standard output, whose pipe the tracer's own lines could overtake.
  printf 'tailbook-trace: %s\nlimit %s\nmachine %s\n%s' "$1" "$MAP_KEYS" "$(uname -m)" "$names" >>"${head:-$output}"
  program=$2
  shift 2
  case $program in *'RECORD('*) set -- count sum "$@" ;; esac
  prints=
  for map; do prints="$prints print(@tb_$map);"; done
  milliseconds=$(awk "BEGIN { printf \"%d\", $interval * 1000 + 0.5 }")
  # A tick has the kernel's time, but bpftrace reads the maps only once it gets a CPU. The uptime tells when that was.
  start_tracer "$program" "interval:ms:$milliseconds {
    @tb_is_up = 1; TICK $prints cat(\"/proc/uptime\"); printf(\"tb_printed\");
  }"
  [ ! -d "/proc/$tracer" ] || mark_ready
  outlast $tracer
  mark_ready
  echo "end $(date +%s.%N)" >>"$output"
}

# For `report`.
require_traced() {
  ! grep -qs '"@tb_is_seen": 1' "${1:-$TB_OUTPUT.stdout}" || mark_seen
  require_seen
}
