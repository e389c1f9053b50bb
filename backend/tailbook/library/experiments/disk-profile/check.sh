# Fails the run once, and not in every trial, if its directory will not do.
# A swept parameter is unset in setup, which leaves that check to each trial.
[ -n "${directory+set}" ] || exit 0
. "$TB_RUN_DIR/shared/scratch.sh"
enter_scratch
require_room "${size_mb:-0}"
