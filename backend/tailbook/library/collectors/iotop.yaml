name: iotop
description: Which processes read from and write to storage.
sudo: true
target: optional
include: [common.sh, target.sh]
params:
  interval: {type: integer, default: 1, min: 1, max: 3600, label: Interval (s), description: Seconds between reports.}
# It lies in sbin, which is not on the PATH that `requires` searches.
check: PATH=$PATH:/usr/sbin command -v iotop >/dev/null || fail "iotop is not installed. Install the package iotop."
run: |
  find_roots
  # It prints whole seconds, and drifts, which would not tell which intervals lie within the step.
  stamped() {
    while IFS= read -r line; do
      case $line in *'Total DISK'*) line="$line | $(date +%s.%N)" ;; esac
      printf '%s\n' "$line"
    done
  }
  # Its own --pid would miss the processes that start later.
  of_target() {
    while IFS= read -r line; do
      case $line in
        *'Total DISK'*) pids=" $(echo $(target_pids)) "; [ "$pids" = "  " ] || mark_seen ;;
        *DISK*) ;;
        *) pid=${line#* } && pid=${pid#"${pid%%[! ]*}"}
          case $pids in *" ${pid%% *} "*) ;; *) continue ;; esac ;;
      esac
      printf '%s\n' "$line"
    done
  }
  export LC_ALL=C TZ=UTC PYTHONUNBUFFERED=1 PATH="$PATH:/usr/sbin"
  # Arguments can hold secrets, so each row is cut after its program's name.
  { iotop --batch --only --processes --time --kilobytes --delay="$interval" || : >"$TB_COLLECTOR.failed"; } |
    sed -uE '/DISK READ/!s/^(.{0,90}K\/s +(\?unavailable\? +|([0-9.]+ % +){2})?[^ ]+).*/\1/' |
    stamped | if has_target; then of_target; else cat; fi
  [ ! -e "$TB_COLLECTOR.failed" ]
ready: grep -q DISK "$TB_OUTPUT.stdout"
report: require_seen
overhead:
  slowdown: 0.044
  interval: [-0.024, 0.108]
  workload: "fio with direct 4 KiB random reads, one at a time, on 2 CPUs"
