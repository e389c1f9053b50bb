name: postgres
description: PostgreSQL's settings, wait events, buffer hits, WAL and checkpoints, with pg_stat_io and pg_stat_statements where present.
titles: {postgres: PostgreSQL}
requires: [psql]
include: [common.sh, postgres.sh]
params:
  connection:
    type: string
    default: ""
    description: >-
      Such as "host=$TB_RUN_DIR user=monitor dbname=app"; the user needs the role pg_monitor. If empty, the scratch
      server of the experiment pgbench, or else psql's defaults.
  password: {type: secret, default: ""}
  interval: {type: number, default: 1, min: 0.1, max: 3600, label: Interval (s), description: Seconds between readings.}
run: watch_postgres
ready: is_ready
overhead:
  slowdown: -0.021
  interval: [-0.119, 0.068]
  workload: "pgbench -S with 2 clients and cached data, on 2 CPUs"
