# Only name and measure are required. docs/spec.md has the details.
name: every-key
description: What the form says about it.
about: { question: Does a larger cache help? } # for the gallery
requires: [pgbench] # programs that every host must have
files: [init.sh] # placed in $TB_RUN_DIR on each host
exclusive: true # false shares the hosts with other such runs
roles: { db: { count: 1 }, load: { count: 1 } } # left out, there is one host

# Scripts get each as a variable. Types: integer, number, boolean, string, choice, secret.
params:
  clients: { type: integer, default: 4, min: 1, max: 64, label: Clients }
  buffers: { type: choice, choices: [128MB, 1GB], default: 128MB }
  seconds: { type: integer, default: 30, advanced: true }

matrix: { clients: [1, 4, 16] } # a cell for each combination
variants: # and for each of these, as the parameter `variant`
  small: { buffers: 128MB }
  large: { buffers: 1GB }
exclude: [{ variant: large, clients: 1 }]
repeat: 5 # rounds; each runs every cell once, shuffled
trial_time: $seconds + 5s # for the first estimate

setup: # once, in $TB_RUN_DIR
  - { role: db, run: ./init.sh, sudo: false, shell: bash }
before_each: # in a fresh directory for each trial
  - role: db
    run: exec postgres -D "$TB_RUN_DIR/data" -c shared_buffers="$buffers"
    service: { ready: pg_isready } # stays up until the trial ends
measure: # only this output is read
  - name: load
    role: load
    exec: "" # a prefix, such as docker exec -i db
    run: |
      pgbench -h "$TB_HOST_db_1" -n -S -c "$clients" -T "$seconds" -P 1 -l
      echo "tailbook: log_size=$(cat pgbench_log.* | wc -c) B"   # a number of your own
    timeout: $seconds + 1m
    warmup: 5s # drawn, but left out of summaries
    collect: ["pgbench_log.*"] # files to store and read
    extract: [{ metric: scale, pattern: 'scaling factor: (\d+)', unit: count }]
    observe: [{ use: syscall-latency, role: db, with: { process: postgres } }]
after_each:
  - { role: db, run: free -m, when: { variant: large } }
teardown:
  - { role: db, run: rm -r data }

expect: ["pgbench.throughput > 100"] # a trial that fails one is left out
primary: [pgbench.throughput] # the metrics that decide a verdict
compare: { by: variant, baseline: small }
threshold: 0.02 # a smaller change counts as the same
answer: [verdict, { view: lines, x: clients }] # also load, tradeoff, table, heatmap, layers, spikes

# provision: {role: control, create: SCRIPT, destroy: SCRIPT} makes machines for the run.
