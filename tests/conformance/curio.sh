#!/usr/bin/env bash
# curio.sh BUILD: a client drives the daemon as Curio does, and the reference verifies the proofs.
# The client is the program that CURIO_CLIENT names, or curio/main.go, which is built on Curio's
# own. Where Go cannot download that, it counts as skipped, and grpcurl stands in.
source tests/conformance/common.sh
source scripts/daemon.sh

choose_client() {
    local status=0
    client=${CURIO_CLIENT:-$scratch/curio}
    [[ -z ${CURIO_CLIENT:-} ]] || return 0
    tests/conformance/curio/go.sh build -o "$client" 2>"$scratch/go.log" || status=$?
    if ((status == 77)); then
        skip "Curio's own client, since Go cannot download it: $(<"$scratch/go.log")"
        client=tests/conformance/grpcurl_client.sh
    elif ((status != 0)); then
        cat "$scratch/go.log" >&2
        false
    else
        export CURIO_CLIENT=$client
    fi
}

send() { "$client" --addr "$address" --sector-size 2048 --miner-id 1000 "$@"; }

# is_proved KIND TYPE [FLAG...]
is_proved() {
    real "$@"
    send "${request[@]}" -o "$scratch/proof"
    reference_accepts_proof
}

# One seed gives one randomness, and so one request_id.
partitions_under_one_id_get_their_own_proofs() {
    local first common=$scratch files=()
    for first in 1 3 5; do
        scratch=$common/$first
        mkdir "$scratch"
        real wpost 10 --sector-num $first
        files+=(--vanilla "$scratch/input" -o "$scratch/proof")
    done
    local shared=("${request[@]:0:2}" "${request[@]:4}")
    send "${shared[@]}" "${files[@]}"
    for first in 1 3 5; do
        scratch=$common/$first
        request=("${shared[@]}" --vanilla "$scratch/input")
        reference_accepts_proof
    done
}

# fails_with WORDS FLAG...
fails_with() {
    if send "${request[@]}" "${@:2}" -o "$scratch/proof" 2>"$scratch/error"; then false; fi
    cat "$scratch/error"
    grep -q "proof failed: .*$1" "$scratch/error"
    [[ ! -e $scratch/proof ]]
}

wrong_sector_is_named() {
    real porep 5
    fails_with 'not that of miner 1000, sector 2' --sector-num 2
}

other_randomness_is_named() {
    real wpost 10
    fails_with 'the randomness and proof type call for node' --randomness "$(printf %064d 0)"
}

swapped_commitments_are_named() {
    real snap 0
    fails_with 'the commitments are swapped' \
        --comm-r-old "${request[-3]}" --comm-r-new "${request[-5]}"
}

# serve LISTEN: in place of the daemon that is running, once its checks are done.
serve() {
    await_checks 0
    [[ -z $daemon ]] || stop_daemon
    start_daemon "$1"
    echo "== $client, on $address"
}

choose_client
need_params {porep,snap,wpost,winning}-2k
write_config

serve "unix://$scratch/run/cuzk.sock"
check swapped_commitments_are_named
check other_randomness_is_named
check is_proved porep 5
check is_proved wpost 10
check is_proved wpost 10 --sectors 1
check is_proved wpost 10 --partition 2
check is_proved winning 0

serve 127.0.0.1:0
check wrong_sector_is_named
check is_proved snap 0
check is_proved wpost 5
check is_proved wpost 5 --sectors 1 --partition 3
check partitions_under_one_id_get_their_own_proofs

await_checks 0
stop_daemon
check tests/conformance/fleet.sh "$kiln" "$oracle" "$params"
finish
