# What a worker can ask of a host. Loaded into the session's shell, with job.sh in $tb_job_sh.
# A node's directory holds control/ (jobs' files), run/ ($TB_RUN_DIR) and a directory for each trial.

tb_hello() {
  command -v setsid >/dev/null && command -v awk >/dev/null || return
  read -r tb_boot_id </proc/sys/kernel/random/boot_id && echo "$tb_boot_id $(date +%s.%N)"
}

# A shell's background commands ignore SIGINT for good, so `&` is only for a setsid that cannot fork (BusyBox).
if setsid -f true 2>/dev/null; then
  tb_detach() { setsid -f "$@"; }
else
  tb_detach() { { setsid "$@" <&3 3<&- & } 3<&0; }
fi

# Root may use the blocks that a file system keeps back from others.
if [ "$(id -u)" = 0 ]; then tb_free=%f; else tb_free=%a; fi

# tb_enter SUDO PREFIX SCRIPT: runs a script where a step with that sudo and prefix runs.
tb_enter() {
  printf '{ %s\n}\n' "$3" | (eval "$1 $2 sh -s")
}

# tb_make DIRECTORY. Others may pass through, since a server may run as another user.
tb_make() {
  mkdir -p "${1%/*}" && { [ -d "$1" ] || mkdir -m 711 "$1"; } && [ -O "$1" ] &&
    mkdir -p -m 711 "$1/run" && mkdir -p -m 700 "$1/control"
} 2>&1

# tb_attach DIRECTORY LEASE. Each lease has a copy of job.sh, whose name also fences out the earlier leases.
tb_attach() {
  tb_control=$1/control tb_lease=$2
  tb_script=$tb_control/lease/$2
  [ -d "$tb_control" ] || return 0
  [ -s "$tb_script" ] || { mkdir -p "$tb_control/lease" && printf '%s' "$tb_job_sh" >"$tb_script"; }
} 2>/dev/null

tb_stale() {
  for tb_file in "$tb_control"/lease/*; do
    [ -e "$tb_file" ] && [ "${tb_file##*/}" -gt "$tb_lease" ] && echo stale && return 0
  done
  return 1
}

# tb_launch KEY MARK SECONDS SHELL PREFIX STEP_SUDO STOP_SUDO DIRECTORY PROGRAM
tb_launch() {
  tb_stale && return
  tb_job=$tb_control/$1
  # Made here, so that the login user can read what root writes to them.
  true >>"$tb_job.state" && true >>"$tb_job.stdout" && true >>"$tb_job.stderr" || return
  [ -d "$8" ] || mkdir -m 711 "$8" || return
  printf '%s' "$9" | tb_detach $6 sh "$tb_script" run "$tb_job" "$2" "$3" "$4" "$5" "$7" "$PATH" |
    { read -r tb_line && echo "$tb_line"; }
}

# tb_status KEY: the job's state lines, whether its wrapper lives, its output's sizes, and the free blocks.
# Liveness comes first: a wrapper that is gone by then has written all that it ever will.
tb_status() {
  tb_job=$tb_control/$1
  [ -d "$tb_control" ] || { echo missing; return; }
  [ -e "$tb_job.claim" ] || { echo unclaimed; return; }
  if read -r tb_word tb_pid tb_ticks tb_line <"$tb_job.state" && [ "$tb_word" = started ] &&
    read -r tb_line <"/proc/$tb_pid/stat"; then
    set -- ${tb_line##*) }
    [ "$1" != Z ] && [ "${20}" = "$tb_ticks" ] && echo alive
  fi
  while read -r tb_line; do echo "$tb_line"; done <"$tb_job.state"
  stat -c 'size %s' "$tb_job.stdout" "$tb_job.stderr"
  stat -f -c "free $tb_free %b" "$tb_control"
} 2>/dev/null

# tb_read SUDO PREFIX PATH START LENGTH: the length is rounded up to 64 KiB.
# sshd sends each write as it comes, and head's small ones would make several times as many packets.
# The file is named, since uutils' dd skips in its standard input by reading all that comes before.
tb_read() {
  eval "$1 $2"' dd if="$3" iflag=skip_bytes,fullblock skip="$4" bs=65536 count="$((($5 + 65535) / 65536))"'
} 2>/dev/null

# tb_stop KEY MARK PREFIX SUDO SIGNAL
tb_stop() {
  tb_stale && return
  [ -d "$tb_control" ] || return 0
  true >>"$tb_control/$1.state"
  if [ -s "$tb_script" ]; then
    $4 sh "$tb_script" stop "$tb_control/$1" "$2" "$3" request "$5"
  else # a full disk had no room for the copy
    printf '%s' "$tb_job_sh" | $4 sh -s stop "$tb_control/$1" "$2" "$3" request "$5"
  fi
} 2>/dev/null

# tb_sweep SUDO PREFIX MARK: ends whatever the node's steps have left running.
tb_sweep() {
  tb_stale && return
  printf '%s' "$tb_job_sh" | (eval "$1 $2"' sh -s sweep "$tb_control/" "$3"')
} 2>/dev/null

# tb_remove SUDO PREFIX PATH. Never reaches into a file system that a step has left mounted there.
tb_remove() {
  tb_stale && return
  if grep -qF -e " $3 " -e " $3/" /proc/mounts; then
    echo "a file system is still mounted in it"
    return 1
  fi
  (eval "$2"' rm -rf "$3"') 2>/dev/null || (eval "$1 $2"' rm -rf "$3"') 2>&1
}

# tb_forget KEY...: drops output that is stored. The claims stay, so that no job can be launched again.
tb_forget() {
  tb_stale && return
  for tb_job; do
    true >"$tb_control/$tb_job.stdout"
    true >"$tb_control/$tb_job.stderr"
  done
} 2>/dev/null
