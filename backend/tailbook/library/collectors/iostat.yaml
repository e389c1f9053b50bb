name: iostat
description: IOPS, bandwidth, latency and queue length of each block device, and the CPU's shares.
requires: [iostat]
params:
  interval: {type: integer, default: 1, min: 1, label: Interval (s), description: Seconds between reports.}
# The first report is of the time since boot, and marks where the first interval begins.
# iostat prints whole seconds, so `date` tells where in each second its reports fall.
run: date +%s.%N; LC_ALL=C S_TIME_FORMAT=ISO exec iostat -x -t "$interval"
ready: grep -q avg-cpu "$TB_OUTPUT.stdout"
overhead:
  slowdown: 0.051
  interval: [-0.021, 0.118]
  workload: "fio with direct 4 KiB random reads, one at a time, on 2 CPUs"
