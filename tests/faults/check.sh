#!/usr/bin/env bash
# check.sh BIN BACKEND: puts one real daemon through each fault, on the "cpu" or "cuda" back end.
# BIN holds kiln and kiln-faulty-daemon. Beyond those it needs only bash and coreutils.
set -euo pipefail
bin=$(realpath "$1") backend=$2 scratch=$(mktemp -d) daemon=
trap '[[ -z $daemon ]] || kill -KILL "$daemon"; rm -rf "$scratch"' EXIT
patience=60
source tests/cli/eventually.sh
cd "$scratch"
ulimit -c 0
address=unix://$scratch/kiln.sock

kiln() { "$bin/kiln" "$@"; }
says() { [[ $(<"$1") == *"$2"* ]]; }
has_ended() { ! says <(cat "/proc/$1/status" 2>&1) Pid: || says "/proc/$1/status" zombie; }

fail() {
    printf 'FAILED  %s\n' "$*"
    tail -n 40 job log
    exit 1
}

worker() {
    local rest
    rest=$(<log)
    rest=${rest##*worker 0 is process }
    echo "${rest%%,*}"
}

replace_worker() {
    local old
    old=$(worker)
    kill -KILL "$old"
    eventually is_not_worker "$old"
}
is_not_worker() { [[ $(worker) != "$1" ]]; }

# False if the job failed. Anything but that or a valid proof ends the script.
prove() {
    rm -f proof
    if timeout 120 "$bin/kiln" bench single -a "$address" "${request[@]}" -o proof >job 2>&1; then
        kiln verify "${request[@]}" --params params --dev-params --proof proof >>job 2>&1 ||
            fail "an invalid proof was delivered"
    else
        says job 'status:    FAILED' || fail "a job was lost"
        return 1
    fi
}

expect_proof() { prove || fail "the job failed"; }
expect_log() { says log "$1" || fail "the log lacks '$1'"; }
expect_metric() { says <(kiln metrics -a "$address") "$1{worker=\"0\",gpu=\"0\"} $2" || fail "$1 is not $2"; }

# suffer FAULT [CAUSE]: the job gives a valid proof, or else fails with CAUSE.
suffer() {
    : >"fault.$1"
    prove || { (($# > 1)) && says job "$2"; } || fail "the job failed, and not as it may"
    [[ ! -e fault.$1 ]] || fail "the fault was never injected"
    outcome=$(<job)
    if says job error:; then outcome="FAILED: ${outcome#*error:     }"; else outcome='a valid proof'; fi
}

a_worker_is_killed() {
    suffer kill
    expect_log 'worker 0 is taken out: its process was ended by SIGKILL'
    expect_log 'has passed its probe'
    expect_metric kiln_worker_restarts_total 1
}

a_worker_is_stopped() {
    local stopped
    stopped=$(worker)
    suffer stop
    expect_log 'worker 0 is taken out: its process has not answered'
    has_ended "$stopped" || fail "the stopped worker was left behind"
}

a_card_hangs() {
    suffer hang
    expect_log 'worker 0 is taken out: its card has made no progress'
}

an_access_is_illegal() {
    local faulted
    faulted=$(worker)
    suffer illegal
    is_not_worker "$faulted" || fail "the worker was not replaced"
    [[ $backend == cpu ]] || expect_log 'illegal memory access'
}

a_bit_flips_in_a_resident_key() {
    suffer flip
    expect_log 'worker 0 is loading wpost-2k afresh'
    expect_metric kiln_worker_invalid_proofs_total 1
}

an_allocation_fails() {
    kiln evict -a "$address" -c wpost-2k >job
    suffer exhaust memory
    replace_worker
}

# A key that is wholly resident proves all the same, until it has to be loaded again.
a_parameter_file_is_truncated_in_use() {
    local files=(params/*.params)
    cp "${files[0]}" whole
    suffer truncate 'is truncated'
    replace_worker
    if prove || ! says job '.params is truncated'; then fail "the file was not named"; fi
    mv whole "${files[0]}"
    expect_proof
}

# The log is at its most verbose. A scalar would be 64 hex digits, about 77 decimal ones, or limbs.
no_secret_has_reached_the_log() {
    local line
    while read -r line; do
        [[ $line != 20*Z\ * || ! ${line/v28-*.params/} =~ [0-9a-fA-F]{15} ]] || fail "it has $line"
    done <log
}

a_killed_daemon_leaves_no_worker() {
    kill -STOP "$(worker)"
    kill -KILL "$daemon"
    wait "$daemon" 2>/dev/null || true
    daemon=
    eventually has_ended "$(worker)"
}

check() {
    local began=$SECONDS outcome=
    : >job
    ! has_ended "$daemon" || fail "the daemon has died"
    "$1"
    echo "ok      $1 ($((SECONDS - began)) s) ${outcome%%$'\n'*}"
}

kiln params dev wpost-2k --backend "$backend" --params params >job 2>&1 || fail "no parameters"
read -ra request < <(kiln fixture wpost-2k -o vanilla.json)
# On the CPU, this budget makes part of the key stream from its file.
budget=$([[ $backend == cpu ]] && echo 16MiB || echo auto)
cat >kiln.toml <<END
srs = { param_cache = "params", dev_params = true }
gpus = { backend = "$backend", devices = [0], hang_timeout = "2s" }
memory.total_budget = "$budget"
END
: >log
RUST_LOG=trace "$bin/kiln-faulty-daemon" -c kiln.toml -l "$address" 2>>log &
daemon=$!
eventually says log 'ready, serving on'

check a_worker_is_killed
check a_worker_is_stopped
[[ $backend == cpu ]] || check a_card_hangs
check an_access_is_illegal
check a_bit_flips_in_a_resident_key
check an_allocation_fails
check a_parameter_file_is_truncated_in_use
check no_secret_has_reached_the_log
check a_killed_daemon_leaves_no_worker
