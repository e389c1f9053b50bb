name: go-trace
description: How long a Go program's goroutines wait to run, from its execution trace.
requires: [curl]
params:
  url:
    type: string
    pattern: 'https?://[^/?#@\s]+(/[^?#\s]*)?'
    description: Where the host reaches the program's net/http/pprof, as in http://localhost:6060.
  seconds: {type: number, default: 10, min: 0.1, max: 3600, description: The longest that it traces.}
  delay: {type: number, default: 0, min: 0, description: Seconds from the warm-up's end or the trigger.}
  insecure: {type: boolean, default: false, advanced: true, description: Accept any TLS certificate.}
run: |
  log=$TB_COLLECTOR.log
  url=${url%/}
  url=${url%/debug/pprof*}/debug/pprof/trace?seconds=$seconds
  [ "$insecure" = true ] && trust=--insecure || trust=
  # Go sends a trace in parts of a second, and only whole parts can be read. So when the step ends
  # first, curl is given the time to receive the part that holds that moment.
  finish() {
    for tick in $(seq 30); do
      kill -0 "$fetching" 2>/dev/null || exit 0
      sleep 0.1
    done
    kill -KILL "$fetching" 2>/dev/null || true
    exit 0
  }
  [ -e "$TB_COLLECTOR-triggered" ] || sleep "$TB_WARMUP"
  sleep "$delay"
  while :; do
    file=$TB_COLLECTOR.at-$(date +%s.%N).trace
    (
      trap '' TERM
      exec curl -q -sSfgNLv --proto =http,https $trust --connect-timeout 10 -o "$file" "$url" 2>>"$log"
    ) &
    fetching=$!
    trap finish TERM
    wait "$fetching" && status=0 || status=$?
    # 7 is a refused connection: the step itself may start the program. What a program that died had sent is kept.
    [ "$status" = 7 ] || break
    sleep 0.2
  done
  [ -s "$file" ] || { grep '^curl: \|^< HTTP' "$log" | tail -n 2 >&2; echo "$url gave no trace." >&2; exit 1; }
ready: |
  [ "$delay $TB_WARMUP" != '0 0.000' ] || grep -qs '^> GET\|^curl: ' "$TB_COLLECTOR.log"
report: |
  for file in "$TB_COLLECTOR".at-*.trace; do
    [ -s "$file" ] || continue
    [ "$(head -c 5 "$file")" = 'go 1.' ] || { echo "$url did not answer with a Go trace." >&2; exit 1; }
    exit 0
  done
  if [ -s "$TB_COLLECTOR.log" ] && ! grep -q '^> GET' "$TB_COLLECTOR.log"; then
    grep '^curl: ' "$TB_COLLECTOR.log" | tail -n 1 >&2
    echo "Nothing answered at $url during the step." >&2
    exit 1
  fi
  # 22 is an error status, which `run` does not report if it comes after the stop.
  ! grep -s '^curl: (22)' "$TB_COLLECTOR.log" >&2 || { echo "$url gave no trace." >&2; exit 1; }
  echo '{"tailbook_go_trace":1,"problem":"the step ended before any of a Go trace had come"}'
collect: [$TB_COLLECTOR.at-*.trace]
overhead:
  slowdown: 0.028
  interval: [0.004, 0.051]
  workload: "a Go server whose goroutines hash 32 KiB at a time, on 2 CPUs"
