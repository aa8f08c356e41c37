#!/usr/bin/env bash
# fleet.sh on the fake back end, whose jobs can have any size and duration. Takes kiln and
# kiln-fake-daemon.
fake=$(realpath "$2")
source tests/deploy/fleet.sh

run_daemon() { exec "$fake" -c "$1"; }

# make_job JOB DELAY_MS [BYTES]. Go repeats a call of up to 256 KiB by itself, so every other one is
# larger.
make_job() {
    { printf 'delay_ms=%s\njob %s' "$2" "$1" && head -c "${3:-$(($1 % 2 * 300000))}" /dev/zero; } >"$1.job"
    echo "--c1 $1.job --sector-num $1" >"$1.flags"
}

# A fake proof begins with its payload's SHA-256.
is_its_proof() { [[ $(od -An -tx1 -N32 "$1.proof" | tr -d ' \n') == $(sha256sum <"$1.job" | cut -c-64) ]]; }

a_call_that_is_given_up_stops_its_job() {
    echo delay_ms=600000 >slow.job
    "${client[@]}" --addr "$net.1:9820" --c1 slow.job --sector-num 1 -o slow.proof &>/dev/null &
    eventually is_busy 3
    kill $!
    eventually grep -q 'its last caller has gone' prover3.log
}

a_request_of_full_size_passes() {
    make_job 0 0 60M
    prove 0 || fail "$(cat 0.out)"
    is_its_proof 0 || fail "it got another proof"
}

serve_200_jobs
a_call_that_is_given_up_stops_its_job
a_request_of_full_size_passes
