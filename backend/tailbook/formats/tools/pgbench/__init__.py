"""pgbench's report, progress lines and logs."""
