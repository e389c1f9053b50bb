name: prometheus
description: Rates, gauges and histograms from a Prometheus endpoint, scraped from the host.
requires: [curl]
include: [common.sh]
params:
  url:
    type: string
    pattern: 'https?://[^/?#@\s]+(/\S*)?'
    description: The endpoint as the host reaches it, as in http://localhost:9100/metrics.
  match:
    type: string
    pattern: '.+'
    description: An extended regular expression that the names to keep start with, as in sql_|go_gc.
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between scrapes.}
  unit:
    type: choice
    choices: ['', seconds, milliseconds, microseconds, nanoseconds, bytes]
    default: ''
    advanced: true
    description: For names that state none. It is added to each name that is kept.
  max_series: {type: integer, default: 2000, min: 1, max: 100000, advanced: true, description: More are refused.}
  insecure: {type: boolean, default: false, advanced: true, description: Accept any TLS certificate.}
run: |
  export LC_ALL=C
  [ "$insecure" = true ] && trust=--insecure || trust=
  page=$TB_COLLECTOR.page
  grep -E "^($match)" /dev/null || [ $? = 1 ] || fail "match is not a regular expression."
  scrape() {
    stamp=$(date +%s.%N)
    # A scrape that fails or breaks off is left out whole: the step itself may start or restart the server.
    if curl -q -sSfgL --compressed --proto =http,https $trust -m 4 -H 'Accept: text/plain' -o "$page" "$url" 2>"$page.error"; then
      {
        echo "# $stamp"
        # A TYPE line is what marks the text as Prometheus's.
        grep -aE "^# TYPE ($match)" "$page" || echo '# TYPE none untyped'
        date '+# UNTIL %s.%N'
      } >"$page.kept"
      series=$(grep -aE "^($match)" "$page" | grep -av '^#' | tee -a "$page.kept" | wc -l)
      [ "$series" -le "$max_series" ] || fail "match keeps $series series, more than max_series ($max_series). Narrow it."
      # It goes before the ending of a histogram's or a counter's name.
      [ -z "$unit" ] || sed -Ei "s/^(# TYPE )?[[:alpha:]_:][[:alnum:]_:]*/&_$unit/
        s/^([^ {]*|# TYPE [^ ]*)(_bucket|_sum|_count|_total)_$unit/\\1_$unit\\2/" "$page.kept"
      [ "$series" = 0 ] || { cat "$page.kept"; : >"$TB_COLLECTOR.found"; }
    elif [ -e "$TB_COLLECTOR.found" ]; then
      echo "# FAILED $(head -n 1 "$page.error")"
    fi
  }
  sample_until_stopped scrape
ready: is_ready
report: |
  [ ! -e "$TB_COLLECTOR.found" ] && is_ready || exit 0
  [ ! -e "$TB_COLLECTOR.page.kept" ] || fail "No name at $url starts with $match."
  head -n 1 "$TB_COLLECTOR.page.error" >&2
  fail "No scrape of $url succeeded during the step."
overhead:
  slowdown: 0.02
  interval: [-0.017, 0.055]
  workload: "a Go server whose goroutines hash 32 KiB at a time, on 2 CPUs"
