#!/usr/bin/env bash
# The daemon as a process: start-up, signals, and one real proof. Takes kiln and kiln-fake-daemon.
fake=$(realpath "$2")
# shellcheck source=tests/cli/common.sh
patience=30
source tests/cli/common.sh
address=unix://$scratch/kiln.sock
daemon=
trap '(($? == 0)) || cat log >&2; [[ -z $daemon ]] || kill -KILL "$daemon"; rm -rf "$scratch"' EXIT
: >log

# start SETTINGS COMMAND...
start() {
    echo "$1" >kiln.toml
    shift
    : >log
    "$@" -c kiln.toml -l "$address" 2>log &
    daemon=$!
    eventually grep -qF "cuzk-daemon ready, serving on $address" log
    worker=$(sed -n 's/.*worker 0 is process \([0-9]*\),.*/\1/p' log)
}

has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$1/status"; }
is_proving() { kiln status -a "$address" | grep -F 'porep-c2: pending=0, in_progress=1' >/dev/null; }

expect_clean_exit() {
    wait "$daemon" || fail "the daemon exited with $?: $(cat log)"
    daemon=
    [[ ! -e kiln.sock ]] || fail "the socket was left behind"
    has_ended "$worker" || fail "the worker was left behind"
}

# begin_job SCRIPT
begin_job() {
    echo "$1" >job.json
    kiln bench single -a "$address" --c1 job.json --sector-num 1 >job.out 2>&1 &
    job=$!
    eventually is_proving
}

expect_cancelled() {
    ! wait "$job" || fail "the job was not cancelled"
    grep -q CANCELLED job.out || fail "its caller was not told: $(cat job.out)"
}

# The worker is stopped meanwhile, so that the job is still running when the signal comes.
f14_a_signal_stops_intake_and_lets_jobs_finish() {
    start '' "$fake"
    expect 0 loaded kiln preload -a "$address" -c porep-2k
    kill -STOP "$worker"
    begin_job partitions=10
    kill "-$1" "$daemon"
    eventually grep -q "SIG$1: taking no more jobs" log
    ! kiln bench single -a "$address" --c1 job.json --sector-num 1 >out 2>&1 || fail "a job was taken"
    grep -q UNAVAILABLE out || fail "the job was not refused: $(cat out)"
    kill -CONT "$worker"
    wait "$job" || fail "the job did not finish: $(cat job.out)"
    expect_clean_exit
}

f14_jobs_are_cancelled_when_the_grace_is_over() {
    start 'daemon.shutdown_grace = "0s"' "$fake"
    begin_job delay_ms=600000
    kill -TERM "$daemon"
    expect_cancelled
    expect_clean_exit
}

f14_a_second_signal_ends_the_grace() {
    start 'daemon.shutdown_grace = "10m"' "$fake"
    begin_job delay_ms=600000
    kill -INT "$daemon"
    eventually grep -q 'taking no more jobs' log
    kill -INT "$daemon"
    expect_cancelled
    expect_clean_exit
}

a_daemon_that_has_withdrawn_takes_jobs_until_a_second_signal() {
    start 'daemon.shutdown_delay = "10m"' "$fake"
    kill -TERM "$daemon"
    eventually grep -q 'no longer ready' log
    expect 0 'kiln_ready 0' kiln metrics -a "$address"
    begin_job delay_ms=600000
    kill -TERM "$daemon"
    expect_cancelled
    expect_clean_exit
}

a_hangup_harms_neither_daemon_nor_worker() {
    start '' env --default-signal=HUP "$fake"
    kill -HUP "$daemon" "$worker"
    echo partitions=10 >job.json
    expect 0 COMPLETED kiln bench single -a "$address" --c1 job.json --sector-num 1
    ! has_ended "$worker" || fail "the worker was replaced"
    kill -TERM "$daemon"
    expect_clean_exit
}

f15_a_second_daemon_leaves_a_live_socket_alone() {
    start '' "$fake"
    expect 1 kiln.sock "$fake" -c kiln.toml -l "$address"
    expect 0 uptime kiln status -a "$address"
    kill -TERM "$daemon"
    expect_clean_exit
}

a_killed_daemon_leaves_no_worker_and_can_be_started_again() {
    start '' "$fake"
    kill -STOP "$worker"
    kill -KILL "$daemon"
    wait "$daemon" 2>/dev/null || true
    eventually has_ended "$worker"
    start '' "$fake"
    kill -TERM "$daemon"
    expect_clean_exit
}

f16_a_missing_configuration_is_an_error() {
    expect 1 missing.toml kiln daemon -c missing.toml -l "$address"
}

without_a_card_the_daemon_says_why_and_exits() {
    : >kiln.toml
    CUDA_VISIBLE_DEVICES='' expect 1 'worker 0 cannot start: ' kiln daemon -c kiln.toml -l "$address"
    [[ ! -e kiln.sock ]] || fail "the socket was left behind"
    expect 2 "only 'kiln daemon'" kiln worker </dev/null
}

a_real_worker_makes_a_proof_that_verifies() {
    local request
    kiln params dev winning-2k --backend cpu --params params >/dev/null 2>&1
    read -ra request < <(kiln fixture winning-2k -o winning.json)
    start 'gpus.backend = "cpu"
srs = { param_cache = "params", dev_params = true, preload = ["winning-2k"] }' "$program" daemon
    expect 0 COMPLETED kiln bench single -a "$address" "${request[@]}" -o proof
    expect 0 '' kiln verify "${request[@]}" --params params --dev-params --proof proof
    ! kiln bench single -a "$address" --c1 sealed.json >out 2>&1 || fail "it proved with no key"
    grep -q 'params/v28-stacked.*\.vk' out || fail "the missing file was not named: $(cat out)"
    kill -TERM "$daemon"
    expect_clean_exit
}

f14_a_signal_stops_intake_and_lets_jobs_finish TERM
f14_a_signal_stops_intake_and_lets_jobs_finish INT
f14_jobs_are_cancelled_when_the_grace_is_over
f14_a_second_signal_ends_the_grace
a_daemon_that_has_withdrawn_takes_jobs_until_a_second_signal
a_hangup_harms_neither_daemon_nor_worker
f15_a_second_daemon_leaves_a_live_socket_alone
a_killed_daemon_leaves_no_worker_and_can_be_started_again
f16_a_missing_configuration_is_an_error
without_a_card_the_daemon_says_why_and_exits
a_real_worker_makes_a_proof_that_verifies
