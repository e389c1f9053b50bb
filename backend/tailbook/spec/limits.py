SPEC_BYTES = 256 * 1024
SPEC_NODES = 20_000  # with aliases expanded
SPEC_DEPTH = 20
# Linux refuses an environment variable past 128 KiB, and a character takes up to 4 bytes.
VALUE_CHARACTERS = 30_000
CELLS = 2_000
TRIALS = 10_000
COLLECTORS_PER_STEP = 20
HOSTS_PER_ROLE = 100
STEP_SECONDS = 30 * 24 * 3600
