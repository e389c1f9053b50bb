name: tracepoint
description: How often kernel tracepoints fire.
titles: {tracepoint: Tracepoint}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
  events:
    type: string
    pattern: '[\w*-]+:[\w*-]+([ ,]+[\w*-]+:[\w*-]+)*'
    description: 'Such as sched:sched_switch or ext4:ext4_sync_*. Separate several with spaces.'
check: check_bpf
run: |
  find_roots
  check_tracepoints
  probes= names=
  for pattern in $(printf %s "$events" | tr , ' '); do
    for path in "$tracefs"/${pattern%:*}/${pattern#*:}/id; do
      [ -f "$path" ] || fail "The kernel has no tracepoint $pattern. As root, \`bpftrace -l 'tracepoint:*'\` lists them."
      name=$(echo "${path#"$tracefs"/}" | sed 's|/id$||; s|/|:|')
      read -r id <"$path"
      case $names in *" $name
  "*) continue ;; esac
      names="${names}name event $id $name
  "
      probes="$probes tracepoint:$name /$(has_target && echo 'TRACED(tid)' || echo 1)/ { @tb_events[$id] = count(); }"
    done
  done
  # Each takes the kernel some time to detach, and a collector has 10 seconds to stop.
  [ "$(printf %s "$names" | wc -l)" -le 25 ] || fail "events matches more than 25 tracepoints; name fewer."
  trace "tracepoint event" "$probes" events
ready: is_ready
report: require_traced
overhead:
  slowdown: 0.062
  interval: [-0.03, 0.146]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
