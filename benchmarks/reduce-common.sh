#!/bin/bash
# shellcheck disable=SC2034,SC2046,SC2086 # Lists of words are split on purpose, and the callers read the figures.
# What the reducer's benchmarks share. Both sides run in one folder, one after the other, on two cores.
repo=$(cd "$(dirname "$0")/.." && pwd)
gpurepro=${GPUREPRO:-$repo/build/bin/gpurepro}
scratch=$(mktemp -d)
work=$scratch
peer=
trap 'kill $(jobs -p) 2>/dev/null || true; stop_peer; rm -rf "$scratch"' EXIT
trap 'exit 130' INT TERM
export LLVM_DISABLE_SYMBOLIZATION=1

calc() { awk "BEGIN { print ($1) }"; }
tokens() { cat "$@" | grep -aoP '\w+|\S' | wc -l; }
files_in() { (cd "$1" && find . -type f | cut -c3- | sort); }
tokens_in() { (cd "$1" && tokens $(files_in .)); }
root_of() { "$gpurepro" toolchains list | awk -v name="$1" 'index($1, name) == 1 { print $2; exit }'; }

# Makes a case of the failing command in $work/input, and finds its good and bad sides, untimed:
# the peer's script is given both too.
prepare() { # BAD GOOD|- COMMAND...
  sides="--toolchain $1"
  [ "$2" = - ] || sides="$sides --toolchain $2"
  shift 2
  (cd "$work/input" && { "$gpurepro" capture -o "$work/out" -- "$@" || true; }) >/dev/null 2>&1
  "$gpurepro" bisect "$work"/out/*/ $sides >/dev/null
}

# Sets our_wall, our_cpu, our_tests and our_tokens, and copies the result to $work/ours.
run_ours() {
  local user system kilobytes
  /usr/bin/time -o "$work/time" -f '%e %U %S %M' \
    "$gpurepro" reduce "$work"/out/*/ $sides --no-cache -j 2 --json >"$work/ours.json"
  read -r our_wall user system kilobytes <"$work/time"
  our_cpu=$(calc "$user + $system")
  our_tests=$(grep -oP '"reduction_tests":\K\d+' "$work/ours.json")
  cp -r "$work"/out/*/reduced "$work/ours"
  our_tokens=$(tokens_in "$work/ours")
  echo "gpurepro: $(tokens_in "$work/input") to $our_tokens tokens, $our_tests tests, $our_wall s," \
    "$our_cpu s of CPU, $((kilobytes / 1024)) MiB in the largest process"
}

# Writes $work/test from standard input, with a line that counts its runs.
write_test() {
  { printf '#!/bin/bash\necho >>%s/runs\n' "$work" && cat; } >"$work/test"
  chmod +x "$work/test"
}

# Starts a peer on a copy of a folder, in a session of its own, by which its CPU time is found.
start_peer() { # FOLDER COMMAND...
  rm -rf "$work/peer" "$work/tmp" && cp -r "$1" "$work/peer" && mkdir "$work/tmp"
  : >"$work/runs"
  peer_files=$(files_in "$1")
  shift
  peer_start=$EPOCHREALTIME peer_cpu=0
  (cd "$work/peer" && TMPDIR=$work/tmp exec setsid "$@") </dev/null >"$work/peer.log" 2>&1 &
  peer=$!
}

stop_peer() {
  [ -z "$peer" ] || kill -KILL $(ps -o pid= -s "$peer") 2>/dev/null || true
  wait 2>/dev/null
  peer=
}

# Sets peer_wall, peer_cpu, peer_tests and peer_tokens. Fails once the peer has ended. The CPU time
# misses that of the tests which the peer killed, so the peer gets more than it is charged.
sample_peer() {
  local running=0 ticks
  kill -0 "$peer" 2>/dev/null || running=1
  ticks=$(for pid in $(ps -o pid= -s "$peer"); do sed 's/.*) //' "/proc/$pid/stat" 2>/dev/null; done |
    awk '{ ticks += $12 + $13 + $14 + $15 } END { print ticks + 0 }')
  peer_cpu=$(calc "$ticks / 100 > $peer_cpu ? $ticks / 100 : $peer_cpu")
  peer_wall=$(calc "$EPOCHREALTIME - $peer_start")
  peer_tests=$(wc -l <"$work/runs")
  # Twice, since a file may be caught while it is being written.
  peer_tokens=$(cd "$work/peer" && { tokens $peer_files && sleep 0.2 && tokens $peer_files; } | sort -n | tail -1)
  return $running
}

# Follows the peer until it ends, is as small as GOAL tokens, or has had the last of the MULTIPLES
# of both our wall time and our CPU time. Prints its size at each multiple.
follow_peer() { # NAME GOAL MULTIPLES...
  local name=$1 goal=$2 multiple state=running
  shift 2
  for multiple; do
    while [ $state = running ]; do
      sleep 3
      sample_peer || state=finished
      echo "$peer_wall $peer_cpu $peer_tests $peer_tokens" >>"$work/history"
      [ "$peer_tokens" -gt "$goal" ] || state=as-small
      [ "$(calc "$peer_wall >= $multiple * $our_wall && $peer_cpu >= $multiple * $our_cpu")" = 0 ] || break
    done
    [ $state != finished ] || grep -i -A3 error "$work/peer.log" >&2 || true
    [ $state != finished ] || [ "$peer_tests" -gt 1 ] || { echo "$name rejected its input" >&2 && exit 1; }
    echo "$name by ${multiple}x: $peer_tokens tokens, $peer_tests tests, $peer_wall s, $peer_cpu s of CPU ($state)"
  done
  stop_peer
}
