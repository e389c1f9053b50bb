name: disk-profile
description: >-
  fio across pattern, block size and queue depth, on a scratch file with direct I/O.
  It ends in the curve of latency against IOPS, and the time of an fsync.
about:
  question: What can this disk do, and at what latency?
  needs: [fio, 1 GiB of free space]
  takes: About 5 minutes
  guide: docs/guides/disk-profile.md
requires: [fio]
files: [shared/scratch.sh, disk-profile/check.sh]

params:
  directory:
    type: string
    default: ""
    label: Directory
    description: On the storage to test. Empty means the run's own directory, under /var/tmp.
  pattern:
    type: choice
    choices: [randread, randwrite, read, write, fsync]
    default: randread
    label: Pattern
    description: Random or sequential reads or writes. fsync flushes after each write, as a database's log does.
  block_size:
    type: string
    pattern: '[1-9][0-9]*[kKmM]'
    default: 4k
    label: Block size
    description: Bytes in each I/O, such as 4k, 64k or 1m (k is 1024).
  depth:
    type: integer
    default: 1
    min: 1
    max: 1024
    label: Queue depth
    description: I/Os in flight. For fsync it is the number of writers.
  size_mb:
    type: integer
    default: 1024
    min: 4
    label: File size (MiB)
    description: Make it larger than the device's own cache.
  seconds:
    type: integer
    default: 5
    min: 1
    max: 86400
    label: Time (s)
    description: How long each trial runs.

matrix:
  pattern: [randread, randwrite, read, write, fsync]
  block_size: [4k, 128k]
  depth: [1, 4, 16, 64]
trial_time: $seconds + 2s

setup:
  - name: check-directory
    run: . "$TB_RUN_DIR/disk-profile/check.sh"

before_each:
  - name: write-file
    timeout: 12h
    # Written in full, since a hole or an unwritten extent is read without touching the device.
    # fio works in the file's folder: it splits a path at each colon, and replaces a link with a new file.
    run: |
      . "$TB_RUN_DIR/shared/scratch.sh"
      enter_scratch
      cd "$scratch"
      [ ! -e "$size_mb.full" ] || exit 0
      require_room "$size_mb"
      fio --name=fill --filename="$size_mb" --size="${size_mb}m" --rw=write --bs=1m --direct=1 \
        --refill_buffers --end_fsync=1 --minimal >/dev/null
      : >"$size_mb.full"

measure:
  - name: fio
    timeout: $seconds + 10m
    # With clat_percentiles off, fio.latency.p99 of an fsync cell is the flush's, and not that of the write before it.
    run: |
      . "$TB_RUN_DIR/shared/scratch.sh"
      enter_scratch
      report=$PWD/fio.json
      cd "$scratch"
      case $pattern in
        fsync) set -- --rw=write --ioengine=psync --fdatasync=1 --numjobs="$depth" --thread \
          --clat_percentiles=0 --lat_percentiles=1 ;;
        *) set -- --rw="$pattern" --ioengine=libaio --iodepth="$depth" ;;
      esac
      fio --name=job --filename="$size_mb" --size="${size_mb}m" --bs="$block_size" --direct=1 "$@" \
        --time_based --runtime="$seconds" --randrepeat=0 --group_reporting --output-format=json+ --output="$report"
    collect: [fio.json]

teardown:
  - name: remove-file
    run: . "$TB_RUN_DIR/shared/scratch.sh" && remove_scratch

primary: [fio.iops, fio.latency.p99]
answer:
  - {view: load, x: depth, colour: pattern, facet: block_size, metrics: [fio.iops, fio.latency.p99]}
  - view: table
    title: fsync latency
    at: {pattern: fsync, block_size: 4k, depth: 1}
    metrics: ["fio.latency.p50{op=sync}", "fio.latency.p99{op=sync}"]
