name: host
description: The host's CPU shares, steal, memory and pressure.
titles: {host: Host}
include: [common.sh]
params:
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
run: |
  # Pressure files can exist and yet be unreadable, where the kernel has them turned off.
  pressures=$(grep -ls some /proc/pressure/cpu /proc/pressure/io /proc/pressure/memory || true)
  sample() {
    awk -v now="$(date +%s.%N)" '
      function share(name, ticks) { printf "share %s ratio %.0f %.0f\n", name, ticks, all }
      function size(name, kib) { printf "level %s B %.0f\n", name, kib * 1024 }
      BEGIN { print "at", now }
      $1 == "cpu" {
        all = $2 + $3 + $4 + $5 + $6 + $7 + $8 + $9 # user and nice include guests
        share("cpu_busy", $2 + $3 + $4 + $7 + $8); share("cpu_user", $2 + $3); share("cpu_system", $4 + $7 + $8)
        share("cpu_idle", $5); share("cpu_iowait", $6); share("cpu_steal", $9)
      }
      /^cpu[0-9]/ { cpus++ }
      FILENAME == "/proc/meminfo" { kib[$1] = $2 }
      $1 == "some" {
        printf "rate pressure{resource=%s} ratio %.6f\n", substr(FILENAME, 16), substr($5, 7) / 1e6
      }
      END {
        print "level cpus count", cpus
        size("memory_used", kib["MemTotal:"] - kib["MemAvailable:"]); size("memory_available", kib["MemAvailable:"])
        size("memory_cached", kib["Cached:"] + kib["Buffers:"]); size("swap_used", kib["SwapTotal:"] - kib["SwapFree:"])
      }' /proc/stat /proc/meminfo $pressures
  }
  export LC_ALL=C
  echo "tailbook-samples: host"
  sample_until_stopped sample
ready: is_ready
overhead:
  slowdown: -0.021
  interval: [-0.139, 0.084]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
