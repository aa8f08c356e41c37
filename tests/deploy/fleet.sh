# shellcheck shell=bash
# Three daemons behind deploy/haproxy.cfg, on loopback. A test sources this with kiln as $1, and
# defines these before it calls serve_200_jobs:
#
#   run_daemon CONFIG       execs a daemon, given deploy/kiln.fleet.toml with its address
#   make_job JOB DELAY_MS   writes the request's flags to JOB.flags
#   is_its_proof JOB        checks JOB.proof
#
# CURIO_CLIENT may name a build of tests/conformance/curio, which then makes the calls.
command -v haproxy >/dev/null || { echo "haproxy is not installed" && exit 77; }
deploy=$PWD/deploy
# shellcheck source=tests/cli/common.sh
patience=60
source tests/cli/common.sh
trap '{ jobs -pr | xargs -r kill -KILL; wait; } 2>/dev/null; rm -rf "$scratch"' EXIT

net=127.$((RANDOM % 200 + 20)).$((RANDOM % 256))
client=("$program" bench single)
[[ -z ${CURIO_CLIENT:-} ]] || client=("$CURIO_CLIENT")
N_CALLERS=10

is_ready() { kiln metrics -a "$net.1$1:9820" | grep -x 'kiln_ready 1' >/dev/null; }

# start_daemon N: it is haproxy.cfg's proverN.
start_daemon() {
    sed "s/0\.0\.0\.0/$net.1$1/" "$deploy/kiln.fleet.toml" >"prover$1.toml"
    run_daemon "prover$1.toml" 2>"prover$1.log" &
    daemons[$1]=$!
    eventually grep -qs 'ready, serving' "prover$1.log"
}

start_haproxy() {
    sed "s/ 10\.0\.0\.\(1.:\)/ $net.\1/; s/bind :/bind $net.1:/" "$deploy/haproxy.cfg" >haproxy.cfg
    (($(grep -cE "^ *(bind|server \w+) $net\." haproxy.cfg) == 7)) || fail "it would leave loopback"
    env -u KILN_SERVICE haproxy -db -f haproxy.cfg >haproxy.log 2>&1 &
    eventually kiln status -a "$net.1:9820" &>/dev/null
}

prove() {
    # shellcheck disable=SC2046 # the file holds flags
    "${client[@]}" --addr "$net.1:9820" $(<"$1.flags") -o "$1.proof" >"$1.out" 2>&1 || true
    [[ -e $1.proof ]]
}

# call FIRST LAST DELAY_MS: one caller's share of the jobs, each tried once.
call() {
    for job in $(seq "$1" $N_CALLERS "$2"); do
        make_job "$job" "$3"
        [[ ! -e killed ]] || touch "$job.late"
        prove "$job" || touch "$job.failed"
    done
}

start_callers() {
    callers=()
    for ((i = 0; i < N_CALLERS; i++)); do
        call $(($1 + i)) "$2" "$3" &
        callers+=($!)
    done
}

count() { find . -name "*.$1" | wc -l; }
has_proved() { (($(grep -c ' completed in ' "prover$1.log") >= $2)); }
is_busy() { kiln status -a "$net.1$1:9820" | grep -E '(pending|in_progress)=[1-9]' >/dev/null; }

# The jobs last longer than daemon.shutdown_delay, so some arrive after the daemon has gone.
draining_a_daemon_loses_no_job() {
    start_callers 1 120 300
    for n in 1 2 3; do eventually has_proved $n 2; done
    kill -TERM "${daemons[1]}"
    wait "${daemons[1]}" || fail "the drained daemon exited with $?"
    wait "${callers[@]}"
    (($(count failed) == 0)) || fail "$(count failed) jobs were lost: $(grep -il error ./*.out | xargs cat)"
    grep -q 'provers/prover1 is DOWN' haproxy.log || fail "HAProxy did not notice"
}

# Its worker is stopped first, so that it is sure to have calls.
killing_a_daemon_loses_only_its_own_calls() {
    kill -STOP "$(sed -n 's/.*worker 0 is process \([0-9]*\),.*/\1/p' prover2.log)"
    start_callers 121 200 50
    eventually is_busy 2
    kill -KILL "${daemons[2]}"
    wait "${daemons[2]}" 2>/dev/null || true
    touch killed
    wait "${callers[@]}"
    n_failed=$(count failed)
    (($(cat prover?.log | grep -c ' completed in ') == 200 - n_failed)) || fail "a proof was lost"
    ! grep -E 'cancelled|failed|refused' prover[13].log || fail "a call failed on another daemon"
    shopt -s nullglob
    for job in *.failed; do
        [[ ! -e ${job%.*}.late ]] || fail "a call that began after the kill failed"
        prove "${job%.*}" || fail "a retry failed: $(cat "${job%.*}.out")"
    done
}

serve_200_jobs() {
    for n in 1 2 3; do start_daemon $n; done
    for n in 1 2 3; do eventually is_ready $n; done
    start_haproxy
    draining_a_daemon_loses_no_job
    killing_a_daemon_loses_only_its_own_calls
    for job in {1..200}; do is_its_proof "$job" || fail "job $job did not get its proof"; done
    echo "200 proofs by ${client[*]}: none lost to the drain, $n_failed retried after the kill"
}
