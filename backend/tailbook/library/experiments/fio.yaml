name: fio
description: IOPS, bandwidth and latency of one I/O pattern, on a scratch file.
about:
  question: How fast is this storage?
  needs: [fio]
  takes: About 35 seconds
requires: [fio]

params:
  pattern:
    type: choice
    choices: [randread, randwrite, randrw, read, write, rw]
    default: randread
    label: Pattern
    description: Random or sequential; reads, writes, or half of each.
  block_size:
    type: string
    pattern: '[1-9][0-9]*[kKmM]?'
    default: 4k
    label: Block size
    description: Bytes in each I/O, such as 4k, 64k or 1m (k is 1024).
  depth:
    type: integer
    default: 1
    min: 1
    max: 4096
    label: Queue depth
    description: I/Os that each job keeps in flight. Above 1 it needs direct I/O to have an effect.
  jobs:
    type: integer
    default: 1
    min: 1
    max: 256
    label: Jobs
    description: Processes that work on the file at once.
  direct:
    type: boolean
    default: true
    label: Direct I/O
    description: Bypass the page cache. Without it you mostly measure memory.
  size:
    type: string
    pattern: '[1-9][0-9]*[kKmMgGtT]'
    default: 256m
    label: File size
    description: Such as 256m or 10g. Make it larger than the device's own cache.
  seconds:
    type: integer
    default: 30
    min: 1
    max: 604800
    label: Time (s)
    description: How long each trial runs.
  directory:
    type: string
    default: ""
    label: Directory
    description: On the storage to test. Empty means the run's own directory, under /var/tmp.
  engine:
    type: choice
    choices: [libaio, io_uring, psync]
    default: libaio
    label: I/O engine
    description: psync makes plain pread and pwrite calls, one at a time.
    advanced: true

trial_time: $seconds + 2s

setup:
  - name: check-directory
    # Fails the run once, and not in every trial. A swept directory is unset here.
    run: '[ -d "${directory:-.}" ] || { echo "The directory $directory does not exist." >&2; exit 1; }'

before_each:
  - name: write-file
    timeout: 12h
    # Written in full, since a hole or an unwritten extent is read without touching the device.
    # fio splits a path at each colon, so it gets the directory through a link.
    run: |
      parent=${directory:-$PWD}
      [ -d "$parent" ] || { echo "The directory $parent does not exist." >&2; exit 1; }
      folder=$(cd -- "$parent" && pwd)/tailbook-fio-$TB_RUN_TOKEN
      ln -s "$folder" scratch
      mkdir -m 700 "$folder"
      fio --name=fill --filename=scratch/data --size="$size" --rw=write --bs=128k \
        --refill_buffers --end_fsync=1 --minimal >/dev/null

measure:
  - name: fio
    timeout: $seconds + 10m
    run: |
      [ "$direct" = true ] && direct=1 || direct=0
      fio --name=job --filename=scratch/data --size="$size" --rw="$pattern" --bs="$block_size" \
        --ioengine="$engine" --iodepth="$depth" --numjobs="$jobs" --direct="$direct" \
        --time_based --runtime="$seconds" --randrepeat=0 --group_reporting \
        --eta=always --eta-newline=1 --output=fio.json \
        --output-format=json+ --write_iops_log=fio --write_bw_log=fio --log_avg_msec=1000 \
        --write_hist_log=fio --log_hist_msec=1000
    collect: [fio.json, "fio_*.log"]

after_each:
  - name: remove-file
    run: |
      [ -d scratch ] || exit 0
      rm -f scratch/data
      rmdir "$(readlink scratch)"

primary: [fio.iops, fio.latency.p99]
