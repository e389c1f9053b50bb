name: block-latency
description: The latency, IOPS and bandwidth of requests to block devices, by device and direction.
titles: {block: Block device}
requires: [bpftrace]
sudo: true
target: optional
include: [common.sh, target.sh, bpf.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
check: check_bpf block/block_rq_issue
run: |
  find_roots
  # The kernel's own device numbers have 20 bits of minor.
  names=$(awk '{ printf "name device %.0f %s\n", $1 * 1048576 + $2, $3 }' /proc/diskstats; printf 'name op %s %s\n' 0 read 1 write 2 discard 3 flush; echo .)
  names=${names%.}
  # A flush has no sector. Other requests without data are not I/O.
  is_io='(args->nr_sector > 0 || strncmp(args->rwbs, "F", 1) == 0)'
  key='args->dev, args->nr_sector > 0 ? args->sector + 1 : (uint64)0'
  is_mine=1 owning=
  if has_target; then
    # A kernel thread may issue the request, so its owner is noted where it is made.
    is_mine="@tb_mine[$key]"
    owning="
    tracepoint:block:block_getrq /$is_io/ { if (TRACED(tid)) { $is_mine = 1; } else { delete($is_mine); } }
    tracepoint:block:block_bio_frontmerge /@tb_mine[args->dev, args->sector + args->nr_sector + 1]/ {
      delete(@tb_mine[args->dev, args->sector + args->nr_sector + 1]); $is_mine = 1;
    }"
    check_tracepoints
    [ ! -d "$tracefs/block/block_rq_merge" ] || owning="$owning tracepoint:block:block_rq_merge { delete($is_mine); }"
  fi
  trace "block device op" "$owning
  tracepoint:block:block_rq_issue /$is_io/ {
    if (@tb_pending[$key]) { @tb_lost = count(); delete(@tb_pending[$key]); }
    if ($is_mine) { @tb_pending[$key] = nsecs; ${owning:+delete($is_mine);} }
  }
  tracepoint:block:block_rq_requeue /@tb_pending[$key]/ { delete(@tb_pending[$key]); ${owning:+$is_mine = 1;} }
  tracepoint:block:block_rq_complete /$is_io/ {
    \$start = @tb_pending[$key];
    if (\$start) {
      \$ns = nsecs - \$start; delete(@tb_pending[$key]);
      \$op = 1;
      if (args->nr_sector == 0) { \$op = 3; }
      else if (strncmp(args->rwbs, \"R\", 1) == 0) { \$op = 0; }
      else if (strncmp(args->rwbs, \"D\", 1) == 0) { \$op = 2; }
      RECORD(args->dev, \$op);
      if (\$op < 2) { @tb_bytes[args->dev, \$op] = sum((uint64)args->nr_sector * 512); }
    }
  }" bytes lost
ready: is_ready
report: require_traced
overhead:
  slowdown: 0.107
  interval: [0.026, 0.182]
  workload: "fio with direct 4 KiB random reads, one at a time, on 2 CPUs"
