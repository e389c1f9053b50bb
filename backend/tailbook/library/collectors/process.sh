# Accounts for a process tree thread by thread, from /proc and from what bpftrace sees of threads that end.

# A thread's last switch away from the CPU comes after the kernel has settled its accounts.
exit_program() {
  cat <<'END'
tracepoint:sched:sched_switch /(args->prev_state & 48) && TRACED(args->prev_pid)/ {
  $pages = curtask->signal->maxrss;
  printf("tb_exit %d %d %llu %llu %llu %llu", pid, tid, curtask->se.sum_exec_runtime, curtask->ioac.read_bytes,
    curtask->ioac.write_bytes, $pages > @tb_inherited[pid] ? $pages : 0);
  if (pid == tid) { delete(@tb_inherited[pid]); }
}
END
  # The peak survives exec, so it may be that of whichever program started the target.
  # Without a name the probe never fires, but bpftrace refuses a map that nothing assigns.
  if [ -n "$process" ]; then is_target=$(is_named); else is_target='pid == 0'; fi
  printf '%s\n' "tracepoint:sched:sched_process_exec /$is_target/ { @tb_inherited[pid] = curtask->signal->maxrss; }"
}

sample_processes() {
  [ -z "$tracer" ] || [ -n "$is_stopped" ] || [ -d "/proc/$tracer" ] || fail "bpftrace has ended."
  now=$(date +%s.%N)
  [ -z "$is_last" ] || [ -z "$tracer" ] || await "$tracer" false # it has then written every exit
  pids=$(target_pids)
  # grep, since awk gives up on a file that vanishes.
  for pid in $pids; do printf '%s\n' "/proc/$pid/status" "/proc/$pid/task"/*/stat "/proc/$pid/task"/*/io; done |
    xargs -r grep -asHE '^(Vm(RSS|HWM):|(read|write)_bytes:|[0-9]+ \()' |
    awk -v now="$now" -v stem="$TB_COLLECTOR" -v tick="$tick" -v page="$page" -v has_tracer="$tracer" '
      function grow(tid, kind, value,    added) {
        absent[tid] = 0
        added = value - last[tid, kind]
        if (added <= 0) return
        last[tid, kind] = value
        if (!before) return
        total[kind] += added
        if (kind == 1) used[tid] += added
      }
      function reach(pid, bytes) {
        if (bytes > last[pid, 4] && before && bytes > peak) peak = bytes
        if (bytes > last[pid, 4]) last[pid, 4] = bytes
      }
      BEGIN {
        state = stem ".state"
        if ((getline <state) > 0) { before = $1; offset = $2; total[1] = $3; total[2] = $4; total[3] = $5 }
        while ((getline <state) > 0) { absent[$1] = $2 + 1; for (k = 1; k <= 4; k++) last[$1, k] = $(k + 2) }
        close(state)
        exits = "tail -c +" (offset + 1) " " stem ".exits"
        while ((exits | getline) > 0 && ($0 ~ /}$/ || $0 == "")) {
          offset += length($0) + 1
          if (/"lost_events"/) print "warning bpftrace lost some exits of threads, so totals and the peak may be too low"
          if (!sub(/.*"tb_exit /, "")) continue
          grow($2, 1, $3 / 1e9); grow($2, 2, $4); grow($2, 3, $5); reach($1, $6 * page)
          is_seen = 1
        }
      }
      { split($1, path, "[/:]"); is_seen = 1 }
      path[5] == "VmRSS" { memory += $2 * 1024 }
      path[5] == "VmHWM" { reach(path[3], $2 * 1024) }
      path[7] == "read_bytes" { grow(path[5], 2, $2); has_io[path[5]] = 1 }
      path[7] == "write_bytes" { grow(path[5], 3, $2) }
      path[6] == "stat" { sub(/.*\) /, ""); grow(path[5], 1, ($12 + $13) / tick); threads++; if ($1 != "Z") alive[path[5]] = 1 }
      END {
        printf "%s %.0f %.9f %.0f %.0f\n", now, offset, total[1], total[2], total[3] >state
        for (tid in absent) {
          if (absent[tid] == 1 && !has_tracer) has_missed = 1
          # Its exit may be reported a little after it has left /proc.
          if (absent[tid] < 4)
            printf "%s %d %.9f %.0f %.0f %.0f\n", tid, absent[tid], last[tid, 1], last[tid, 2], last[tid, 3], last[tid, 4] >state
        }
        for (tid in used) if (used[tid] > busiest) busiest = used[tid]
        for (tid in alive) if (tid in has_io) readable++; else hidden++
        print "at", now
        if (is_seen) printf "" >(stem ".seen")
        if (has_missed) print "warning what threads did between their last reading and their end is missing: that takes root, bpftrace, tracefs and BTF"
        printf "total cpu_time s %.9f\nrate cpu ratio %.9f\n", total[1], total[1]
        if (before) printf "level busiest_thread ratio %.6f\n", busiest / (now - before)
        if (threads) printf "level memory B %.0f\nlevel threads count %d\n", memory, threads
        if (memory > peak) peak = memory
        if (peak) printf "peak memory B %.0f\n", peak
        if (hidden && !readable && !has_tracer) { print "warning only root and its owner may see the I/O of a process"; exit }
        printf "total read_bytes B %.0f\nrate read_bandwidth B/s %.0f\n", total[2], total[2]
        printf "total write_bytes B %.0f\nrate write_bandwidth B/s %.0f\n", total[3], total[3]
      }' && date '+until %s.%N'
}

watch_processes() {
  export LC_ALL=C
  has_target || fail "Give a target: process, pid_command or container."
  find_roots
  echo "tailbook-samples: process"
  output=$TB_COLLECTOR.exits tracer=
  : >"$output"
  if [ "$(id -u)" = 0 ] && command -v bpftrace >/dev/null && [ -r /sys/kernel/btf/vmlinux ] && (check_bpf) 2>/dev/null; then
    start_tracer "$(exit_program)"
    [ -d "/proc/$tracer" ] || tracer=
  fi
  [ -n "$tracer" ] || echo "warning a process that starts and ends between two readings is missed: seeing it takes root, bpftrace, tracefs and BTF"
  tick=$(getconf CLK_TCK) page=$(getconf PAGESIZE)
  # An earlier, higher peak would hide this step's. See clear_refs in proc(5).
  for pid in $(target_pids); do { echo 5 >"/proc/$pid/clear_refs"; } 2>/dev/null || true; done
  sample_until_stopped sample_processes
}
