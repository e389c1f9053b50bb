"""System calls, from strace and perf."""
