name: prometheus-query
description: A PromQL query over the step's time. The host asks the server, or with a key a worker does.
source: prometheus
requires: [curl]
params:
  url:
    type: string
    default: ''
    pattern: '(https?://[^/?#@\s]+(/[^?#\s]*)?)?'
    description: The server, as in http://localhost:9090. With a key it may be left out.
  query: {type: string, pattern: '(?s)\s*\S.*', multiline: true, description: PromQL.}
  metric:
    type: string
    default: ''
    pattern: '([a-z][a-z0-9_]{0,63})?'
    description: A name for results that have none. An ending such as _seconds or _bytes states the unit.
  interval: {type: number, default: 1, min: 0.1, label: Interval (s), description: Seconds between points.}
  wait: {type: number, default: 0, min: 0, max: 1500, advanced: true, description: Seconds to wait for late points.}
  key:
    type: secret
    default: ''
    description: "A secret that was saved with the server's address: a bearer token, or USER:PASSWORD."
run: date +%s.%N >"$TB_COLLECTOR.start"
ready: test -s "$TB_COLLECTOR.start"
report: |
  # As `sources/prometheus.py` asks, on the worker's clock.
  range=$(LC_ALL=C awk -v now="$(date +%s.%N)" -v ahead="$TB_CLOCK_OFFSET" -v step="$interval" '{
    if (step < (now - $1) / 10000) step = (now - $1) / 10000
    printf "start=%.3f&end=%.3f&step=%.3f", $1 - ahead, now - ahead, step
  }' "$TB_COLLECTOR.start")
  sleep "$wait"
  reply=$TB_COLLECTOR.$metric.reply
  status=$(curl -q -sSgG --compressed --proto =http,https -m 60 --retry 2 -w '%{http_code}' -o "$reply" \
    --data-urlencode "query=$query" -d "$range" "${url%/}/api/v1/query_range")
  if [ "$status" != 200 ] || ! head -c 100 "$reply" | grep -q '"status"'; then
    head -c 500 "$reply" >&2
    printf '\n%s answered with status %s, and no results.\n' "$url" "$status" >&2
    exit 1
  fi
collect: [$TB_COLLECTOR.*.reply]
