name: query-latency
description: How long PostgreSQL takes over each query, from its USDT probes. The target is postgres unless you give another.
titles: {query: Query}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  process: {type: string, default: "", label: Process name, description: "The target, as ps shows it. With no target, postgres."}
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
  binary:
    type: string
    default: ""
    advanced: true
    description: The path of the server program, to attach before a server that the step itself starts.
  optional:
    type: boolean
    default: false
    advanced: true
    description: Only warn if the server has no probes.
check: check_bpf
run: |
  has_target || export process=postgres
  find_roots
  if [ -n "$binary" ]; then
    candidates=$binary
  else
    wait_for_target query >>"$output"
    # The oldest first: a path through a session's process may be gone by the time that bpftrace attaches.
    pids=$(for pid in $pids; do cat "/proc/$pid/stat" 2>/dev/null || true; done |
      LC_ALL=C sed 's/ (.*) / /' | sort -k21,21n -k1,1n | cut -d' ' -f1)
    candidates=$(for pid in $pids; do echo "/proc/$pid/root$(readlink "/proc/$pid/exe")"; done)
  fi
  binaries=$(printf '%s\n' "$candidates" | while read -r path; do
    [ ! -f "$path" ] || printf '%s %s\n' "$(stat -Lc %d:%i -- "$path")" "$path"
  done | sort -u -k1,1 | while read -r _ path; do
    ! grep -qa query__execute__start -- "$path" || printf '%s\n' "$path"
  done)
  if [ -z "$binaries" ]; then
    mend="Use a PostgreSQL built with --enable-dtrace, as Debian's and the official Docker image's are."
    [ "$optional" = true ] || fail "The target has no USDT probes. $mend"
    printf '%s\n' "tailbook-samples: query" "warning The server has no USDT probes, so queries are not traced. $mend"
    mark_ready
    exit 0
  fi
  ! printf '%s\n' "$binaries" | grep -q '[^[:alnum:]/._+-]' ||
    fail "bpftrace cannot take the path $binaries. Make a link to it with a plain name, and give that as binary."
  probes() { for path in $binaries; do echo "usdt:$path:postgresql:$1"; done | paste -sd, -; }
  # The extended protocol passes only the execute probes; the simple one passes them within a query.
  trace query "
  $(probes query__start) /TRACED(tid)/ { @tb_query[tid] = nsecs; }
  $(probes query__done) /@tb_query[tid]/ {
    \$ns = nsecs - @tb_query[tid]; delete(@tb_query[tid]); RECORD(0);
  }
  $(probes query__execute__start) /TRACED(tid) && !@tb_query[tid]/ { @tb_execute[tid] = nsecs; }
  $(probes query__execute__done) /@tb_execute[tid]/ {
    \$ns = nsecs - @tb_execute[tid]; delete(@tb_execute[tid]); RECORD(0);
  }
  $(probes transaction__abort) { delete(@tb_execute[tid]); }"
ready: is_ready
report: has_target || process=postgres; require_traced
overhead:
  slowdown: 0.187
  interval: [0.094, 0.271]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
