# For the collectors that run perf.

check_perf() {
  perf stat -e cpu-clock -o /dev/null true ||
    fail "perf does not work. Install the build for this kernel: linux-perf on Debian, linux-tools-$(uname -r) on Ubuntu."
}

# perf says nothing when it has begun, but it sleeps with its buffers mapped only then.
is_counting() {
  grep -qs perf_event "/proc/$1/maps" && grep -qs poll "/proc/$1/wchan"
}

# record SOURCE ARGUMENT...: on the target, or else on every CPU.
record() {
  source=$1
  shift
  find_roots
  pids=
  ! has_target || wait_for_target "$source"
  while :; do
    if has_target; then scope=--pid=$(joined_pids); else scope=--all-cpus; fi
    LC_ALL=C perf record "$@" "$scope" --no-buildid --no-buildid-cache --no-bpf-event --output "$TB_COLLECTOR.data" &
    tool=$! tries=0
    # On a busy host it may never be caught asleep.
    await $tool eval 'is_counting $tool || [ $((tries += 1)) -gt 100 ]'
    # It gives up if any one of the processes has ended meanwhile, as a server's children do.
    living=$(for pid in $pids; do [ ! -d "/proc/$pid" ] || echo "$pid"; done)
    [ ! -d "/proc/$tool" ] && [ -n "$living" ] && [ "$living" != "$pids" ] || break
    pids=$living
  done
  date +%s.%N >"$TB_COLLECTOR.began"
  [ ! -d "/proc/$tool" ] || mark_ready
  outlast $tool
  mark_ready
}
