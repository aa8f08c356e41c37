#!/usr/bin/env bash
# fleet.sh KILN ORACLE PARAMS_DIR: tests/deploy/fleet.sh with real daemons. Each job is another
# 2 KiB WindowPoSt, and the reference verifies its proof.
oracle=$(realpath "$2") params=$(realpath "$3")
source tests/deploy/fleet.sh

preload=wpost-2k
run_daemon() {
    sed -i '/^\[srs\]/,$d' "$1"
    printf '[srs]\nparam_cache = "%s"\ndev_params = true\npreload = ["%s"]\n' "$params" "$preload" >>"$1"
    printf '[gpus]\nbackend = "cpu"\n' >>"$1"
    exec "$program" daemon -c "$1"
}

make_job() { kiln fixture wpost-2k --seed "$1" -o "$1.job" >"$1.flags"; }

# shellcheck disable=SC2046 # the file holds flags
is_its_proof() { "$oracle" verify $(<"$1.flags") --params "$params" --proof "$1.proof" >/dev/null; }

# A daemon that lacks a key fails those jobs at once, so it would always have the fewest calls.
# Only prover3 is left from the 200 jobs.
a_daemon_that_lacks_a_key_is_the_last_resort() {
    preload=winning-64g start_daemon 1
    eventually grep -q 'cannot load winning-64g' prover1.log
    eventually grep -q 'last_resort/prover1 is UP' haproxy.log
    start_callers 201 210 0
    wait "${callers[@]}"
    ! has_proved 1 1 || fail "it got a call though another was ready"
    kill -KILL "${daemons[3]}"
    wait "${daemons[3]}" 2>/dev/null || true
    eventually grep -q "backend '\?provers'\? has no server" haproxy.log
    make_job 211
    prove 211 || fail "the last resort was not used: $(cat 211.out)"
    for job in {201..211}; do is_its_proof "$job" || fail "job $job did not get its proof"; done
}

serve_200_jobs
a_daemon_that_lacks_a_key_is_the_last_resort
