# Runs one step, detached from SSH, and stops one. POSIX sh, on Linux.
#
# JOB is the common start of a job's files:
#   JOB.claim            made exactly once, by whoever launches the job or forbids its launch
#   JOB.stdout, .stderr  the step's output. It comes through the pipes JOB.1 and JOB.2, since a step's
#                        `>/dev/stderr` opens its output anew, which would empty a file
#   JOB.state            lines that are only ever added, each in one write:
#                          started PID START_TICKS TIME / exited STATUS TIME / stopping REASON / stopped TIME

GRACE_TICKS=100 # tenths of a second from each signal to the next
CANNOT_WRITE=74 # EX_IOERR

claim() {
  set -C
  true 2>/dev/null >"$1.claim"
  claimed=$?
  set +C
  return $claimed
}

step() {
  if [ -z "$prefix" ]; then
    TB_JOB=$mark "$shell" -s
  else
    # A prefix that drops standard input would otherwise run nothing, and succeed.
    checked='program=$(cat)
      [ -n "$program" ] || { echo "The exec prefix must pass standard input on (docker exec -i)." >&2; exit 125; }
      eval "unset program; $program"'
    command eval "$prefix"' env TB_JOB="$mark" "$shell" -c "$checked"'
  fi
}

# relay PIPE FILE, in the background. It outlasts the signals that stop a step, which may print as it ends.
# Unlike cat, tee reads on when the disk is full, so a teardown can still make room.
relay() {
  trap '' TERM INT HUP
  exec tee -a "$2" <"$1"
}

# drained PID: waits until a relay has ended, or sleeps on its empty pipe, which a daemon may still hold.
drained() {
  relay=$1 looks=0
  while read -r stat <"/proc/$relay/stat"; do
    set -- ${stat##*) }
    case $1 in S) return ;; Z) break ;; esac
    [ $((looks += 1)) -lt 100 ] || sleep 0.05
  done
  wait "$relay"
} 2>/dev/null

# run JOB MARK SECONDS SHELL PREFIX SUDO PATH, with the step's program on standard input.
# Prints one line once the launch is decided, and one on standard error when the step has ended.
run() {
  job=$1 mark=$2 seconds=$3 shell=$4 prefix=$5 sudo=$6
  [ "$PATH" = "$7" ] || PATH=$7:$PATH # sudo replaces it
  claim "$job" || { echo taken; exit; }
  exec 9<"$job.claim"
  # Any user that the step changes to may open them again; the directory keeps all others out.
  mkfifo -m 622 "$job.1" "$job.2" || exit
  read -r stat </proc/$$/stat
  set -- ${stat##*) }
  setsid sh -c 'sleep "$1" && shift && trap "" TERM && exec "$@"' sh "$seconds" \
    $sudo sh "$0" stop "$job" "$mark" "$prefix" timeout </dev/null >/dev/null 2>&1 &
  deadline=$!
  if echo "started $$ ${20} $(date +%s.%N)" >>"$job.state"; then
    trap '' PIPE
    echo started
    trap - PIPE
    trap : TERM INT HUP # a step's `kill 0` must not take its exit status with it
    relay "$job.1" "$job.stdout" >/dev/null 2>&1 &
    out=$!
    relay "$job.2" "$job.stderr" >/dev/null 2>&1 &
    step >"$job.1" 2>"$job.2"
    status=$? ended=$(date +%s.%N)
    drained "$out" && drained "$!" || [ "$status" != 0 ] || status=$CANNOT_WRITE
    echo "exited $status $ended" >>"$job.state"
  fi
  # By process first: it may not have its own group yet.
  kill "$deadline" 2>/dev/null
  kill -- "-$deadline" 2>/dev/null
  echo >&2
}

# members FILES MARK KNOWN_PIDS: the live processes of a job, or of all whose FILES and MARK start so.
# A daemon leaves its parent and its session, and may lose its environment, its output or descriptor 9,
# but seldom all of these.
members() {
  marked=$(
    grep -lsF "TB_JOB=$2" /proc/[0-9]*/environ
    ls -l /proc/[0-9]*/fd/[129] 2>/dev/null | grep -F -- "-> $1"
  )
  { printf '%s\n' "$marked"; cat /proc/[0-9]*/stat 2>/dev/null; } | awk -v self=$$ -v known="$3" '
    BEGIN { count = split(known, pids); for (i = 1; i <= count; i++) member[pids[i]] = 1 }
    /^[0-9]+ \(/ {
      pid = $1
      sub(/.*\) /, "")
      if ($1 != "Z") { parent[pid] = $2; session[pid] = $4 }
      next
    }
    match($0, /\/proc\/[0-9]+/) { member[substr($0, RSTART + 6, RLENGTH - 6)] = 1 }
    END {
      own[self] = 1
      do {
        grew = 0
        for (pid in parent) {
          if (!(pid in own) && (parent[pid] in own)) grew = own[pid] = 1
          if (!(pid in member) && ((parent[pid] in member) || (session[pid] in member))) grew = member[pid] = 1
        }
      } while (grew)
      # The sudo that started this script waits for it.
      if (ENVIRON["SUDO_COMMAND"] != "" && session[parent[self]] == parent[self]) own[parent[self]] = 1
      for (pid in parent) if ((pid in member) && !(pid in own)) printf "%s ", pid
    }'
}

# sweep FILES MARK [SIGNAL]: ends the members with SIGNAL, then TERM, then KILL. Fails if any is left.
sweep() {
  pids=$(members "$1" "$2" "")
  for signal in $3 TERM KILL; do
    [ -n "$pids" ] || return 0
    kill -s "$signal" $pids 2>/dev/null
    tick=0
    while pids=$(members "$1" "$2" "$pids") && [ -n "$pids" ] && [ $tick -lt $GRACE_TICKS ]; do
      tick=$((tick + 1))
      [ $signal != KILL ] || kill -s KILL $pids 2>/dev/null # what forked meanwhile
      [ $tick -le 2 ] || sleep 0.1
    done
  done
  [ -z "$pids" ]
}

# stop JOB MARK PREFIX REASON [SIGNAL]
stop() {
  trap '' TERM
  claim "$1"
  echo "stopping $4" >>"$1.state"
  # `docker exec` and `kubectl exec` leave their command running when they are killed.
  [ -z "$3" ] || [ ! -f "$0" ] || (eval "timeout -s KILL 40 $3"' sh -s sweep "$1." "$2" "$5"') <"$0" >/dev/null 2>&1
  sweep "$1." "$2" "$5"
  swept=$?
  echo "stopped $(date +%s.%N)" >>"$1.state"
  return $swept
}

"$@"
exit
