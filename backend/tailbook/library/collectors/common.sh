# For every collector that has a target or takes samples. POSIX sh.

marks_itself= # set where a sample is complete only some time after its function has returned

fail() {
  printf '%s\n' "$*" >&2
  exit 1
}

mark_ready() { : >"$TB_COLLECTOR.ready"; }

is_ready() { [ -e "$TB_COLLECTOR.ready" ]; }

# sample_until_stopped FUNCTION: calls it now, every $interval seconds, and once more after the step.
sample_until_stopped() {
  is_stopped=
  trap is_stopped=1 TERM
  while :; do
    is_last=$is_stopped
    # The stop goes to every process of the job, and must not cut a sample short.
    (trap '' TERM && "$1") || [ "$is_last" != "$is_stopped" ] || exit 1
    [ -z "$is_last" ] || return 0
    [ -n "$marks_itself" ] || is_ready || mark_ready
    [ -z "$is_stopped" ] || continue
    # A sleep that starts just as the stop is sent does not get it, and in the foreground would hold up the trap.
    sleep "$interval" &
    { [ -z "$is_stopped" ] && wait $! || kill -KILL $! || true; } 2>/dev/null
  done
}

# outlast PID: waits for a background tool, which gets the stop too and then writes its results.
outlast() {
  trap : INT TERM
  until wait "$1"; do
    status=$?
    [ -d "/proc/$1" ] || { [ $status -gt 128 ] && return 0; } || return $status
  done
}

# await PID COMMAND...: until the command succeeds, or the background tool has ended.
await() {
  awaited=$1
  shift
  until "$@"; do
    [ -d "/proc/$awaited" ] || return 0
    sleep 0.05
  done
}
