# Reads PostgreSQL's statistics over one connection, and writes nothing to the server.

opening_sql() {
  cat <<'END'
SELECT to_regclass('pg_stat_io') IS NOT NULL AS has_io,
  coalesce((SELECT format('%s.pg_stat_statements(true)', extnamespace::regnamespace) FROM pg_extension
    WHERE extname = 'pg_stat_statements' AND pg_has_role('pg_read_all_settings', 'USAGE')
      AND EXISTS (SELECT FROM pg_settings WHERE name = 'pg_stat_statements.max')), '') AS statements,
  CASE WHEN to_regclass('pg_stat_checkpointer') IS NULL THEN 'checkpoints_timed + checkpoints_req FROM pg_stat_bgwriter'
    ELSE 'coalesce((to_jsonb(c)->>''num_done'')::bigint, num_timed + num_requested) FROM pg_stat_checkpointer c'
  END AS checkpoints \gset
SELECT :'statements' <> '' AS has_statements \gset
\echo tailbook-samples: postgres
SELECT 'warning the user lacks the role pg_monitor, so it cannot see what the sessions of others wait for'
WHERE NOT pg_has_role('pg_read_all_stats', 'USAGE');
\echo table settings name value unit source
-- Commands and connection strings can hold passwords.
SELECT concat_ws(E'\t', 'row', name, regexp_replace(setting, '\s', ' ', 'g'), coalesce(unit, ''), source)
FROM pg_settings WHERE name !~ 'conninfo|command|passphrase|password$|secret|key$' AND source NOT IN ('client', 'session')
  AND (source <> 'default' OR name IN ('server_version', 'shared_buffers', 'work_mem', 'fsync', 'synchronous_commit',
    'max_wal_size', 'checkpoint_timeout', 'effective_io_concurrency', 'io_method', 'track_io_timing'))
ORDER BY name;
END
}

sample_sql() {
  cat <<'END'
WITH sums AS (
  SELECT sum(xact_commit) AS commits, sum(xact_rollback) AS rollbacks, sum(blks_hit) AS hits, sum(blks_read) AS reads,
    sum(temp_bytes) AS temp, sum(deadlocks) AS deadlocks,
    CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_insert_lsn() END - '0/0' AS wal
  FROM pg_stat_database
), active AS (
  SELECT coalesce(wait_event_type, 'CPU') AS type, coalesce(wait_event_type || ':' || wait_event, 'CPU') AS event
  FROM pg_stat_activity WHERE state = 'active' AND pid <> pg_backend_pid()
)
SELECT concat_ws(E'\n', 'at ' || :'now',
  'total commits count ' || commits, 'rate commit_rate ops/s ' || commits, 'total rollbacks count ' || rollbacks,
  'total buffer_hits count ' || hits, 'total buffer_reads count ' || reads,
  'share buffer_hit_ratio ratio ' || hits || ' ' || hits + reads,
  'total temp_bytes B ' || temp, 'total deadlocks count ' || deadlocks,
  'total wal_bytes B ' || wal, 'rate wal_bandwidth B/s ' || wal, 'total checkpoints count ' || (SELECT :checkpoints),
  'level active_sessions count ' || (SELECT count(*) FROM active),
  (SELECT string_agg(format('level waiting{type=%s} count %s', kind, (SELECT count(*) FROM active WHERE type = kind)), E'\n')
    FROM unnest('{CPU,IO,Lock,LWLock,IPC,Client,Timeout}'::text[]) AS kind),
  (SELECT string_agg(format('tally wait_events event %s %s', n, event), E'\n')
    FROM (SELECT event, count(*) AS n FROM active GROUP BY event) AS counted))
FROM sums;
END
}

IO_SQL="SELECT concat_ws(E'\t', backend_type, object, context) AS key,
  ARRAY[reads, writes, extends, hits, evictions, fsyncs, read_time / 1000, write_time / 1000]::numeric[] AS numbers
  FROM pg_stat_io"
# Only these statements have their constants taken out; others, such as ALTER ROLE, are named by their first word.
STATEMENTS_SQL="SELECT CASE WHEN query ~* '^\s*(select|insert|update|delete|merge|with)\M'
    THEN left(regexp_replace(query, '\s+', ' ', 'g'), 500) ELSE substring(query FROM '\w+') END AS key,
  ARRAY[sum(calls), sum(total_exec_time) / 1000, sum(rows), sum(shared_blks_hit), sum(shared_blks_read)]::numeric[] AS numbers
  FROM :statements WHERE query !~ 'pg_stat_|pg_settings' GROUP BY 1"

# remember_sql NAME QUERY: psql keeps the rows in a variable.
remember_sql() {
  printf '%s\n' "\\if :has_$1" \
    "SELECT coalesce(jsonb_object_agg(key, numbers), '{}') AS $1_before FROM ($2) AS now \\gset" '\endif'
}

# growth_sql NAME QUERY COLUMNS: the rows that have changed since then, by their second number.
growth_sql() {
  printf '%s\n' "\\if :has_$1" "\\echo table $1 $3" "
    WITH before AS MATERIALIZED (SELECT key, value FROM jsonb_each(:'$1_before')), grown AS (
      SELECT key, ARRAY(SELECT n - coalesce((value->>(i::int - 1))::numeric, 0)
        FROM unnest(numbers) WITH ORDINALITY AS cell (n, i) ORDER BY i) AS numbers
      FROM ($2) AS now LEFT JOIN before USING (key))
    SELECT concat_ws(E'\t', 'row', key, array_to_string(numbers, E'\t', '')) FROM grown
    WHERE 0 < ANY (numbers) AND (0 > ANY (numbers)) IS NOT TRUE ORDER BY numbers[2] DESC NULLS LAST LIMIT 100;" '\endif'
}

ask() {
  # psql takes the times, since it may fall behind what it is asked.
  printf '%s\n' '\set now `date +%s.%N`'
  sample_sql
  printf '%s\n' "\\! date '+until %s.%N'"
  if [ ! -e "$TB_COLLECTOR.warm" ] && awk "BEGIN { exit !($(date +%s.%N) - $began >= $TB_WARMUP) }"; then
    : >"$TB_COLLECTOR.warm"
    remember_sql io "$IO_SQL"
    remember_sql statements "$STATEMENTS_SQL"
  fi
  is_ready || printf '%s\n' "\\! touch $TB_COLLECTOR.ready"
}

watch_postgres() {
  [ -z "$password" ] || export PGPASSWORD="$password"
  if [ -z "$connection" ] && [ -S "$TB_RUN_DIR/pg/.s.PGSQL.5432" ]; then # the experiment pgbench's own server
    export PGHOST="$TB_RUN_DIR/pg" PGPORT=5432 PGUSER=tailbook PGDATABASE=postgres
  fi
  case $connection in
    *'$TB_RUN_DIR'*) connection=${connection%%'$TB_RUN_DIR'*}$TB_RUN_DIR${connection#*'$TB_RUN_DIR'} ;;
  esac
  export PGAPPNAME=tailbook PGCONNECT_TIMEOUT=20
  began=$(date +%s.%N) marks_itself=1
  trap : TERM
  {
    opening_sql
    sample_until_stopped ask
    trap '' TERM
    [ -e "$TB_COLLECTOR.warm" ] || exit 0
    growth_sql io "$IO_SQL" "backend object context reads:count writes:count extends:count hits:count evictions:count fsyncs:count read_time:s write_time:s"
    growth_sql statements "$STATEMENTS_SQL" "statement calls:count time:s rows:count buffer_hits:count buffer_reads:count"
  } | (trap '' TERM && exec psql -XAtqw -v ON_ERROR_STOP=1 --dbname="$connection") ||
    fail "Check the setting connection, and that the server starts in an earlier step."
}
