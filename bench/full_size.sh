#!/usr/bin/env bash
# full_size.sh KILN PARAMS_DIR OUT_DIR STEP...: the measurements of docs/performance.md.
#
# A step is a function below with its arguments, such as `requests:wpost:3`. Development parameters
# that PARAMS_DIR lacks are made there: 44 GiB for PoRep, 57 GiB for WindowPoSt and 32 GiB for
# SnapDeals. OUT_DIR gets the daemon's logs, and the last input and proof of each kind.
#
# SIZE picks another sector size, VRAM caps the card's memory, CORES lists the CPUs for `sustained`,
# CONFIG names another configuration file, and PEERS the program of `make peers`. With PREPARED=1,
# the parameters that are made get prepared keys.
set -euo pipefail
kiln=$1 params=$2 out=$3 size=${SIZE:-32g} scratch=$(mktemp -d)
source scripts/daemon.sh
source bench/queue.sh
mkdir -p "$out"
next_seed=${SEED:-$((1000 + RANDOM))}

keys() { scripts/dev_params.sh "$kiln" "$params" "$1-$size"; }
params_file() { grep '\.params$' "$params/$1-$size.made"; }

# inputs KIND N: sets $request to N fixtures that no earlier step has used. Only PoRep and PoSt can
# have several, since the flags of an update name its commitments.
inputs() {
    local seed files=() makers=()
    keys "$1"
    for ((seed = next_seed; seed < next_seed + $2; seed++)); do
        files+=("$scratch/$1-$seed")
        "$kiln" fixture "$1-$size" --seed $seed -o "${files[-1]}" >"${files[-1]}.flags" &
        makers+=($!)
    done
    next_seed=$seed
    wait "${makers[@]}"
    # Each C1 envelope has its own sector number.
    read -ra request < <(sed 's/ --sector-num [0-9]*//' "${files[0]}.flags")
    for file in "${files[@]:1}"; do request+=("${request[2]}" "$file"); done
}

# Keeps the request beside its proof, for the reference's verifier.
keep() {
    cp "${request[3]}" "$out/$1-$size.input"
    echo "${request[*]:0:3} $out/$1-$size.input ${request[*]:4}" >"$out/$1-$size.flags"
}

# serve [PREFIX...]
serve() {
    write_config
    echo "vram_limit = \"${VRAM:-0}\"" >>"$scratch/kiln.toml"
    [[ -z ${CONFIG:-} ]] || cp "$CONFIG" "$scratch/kiln.toml"
    start_daemon "unix://$scratch/kiln.sock" "$@"
}

preload() { for kind; do "$kiln" preload -a "$address" -c "$kind-$size"; done; }

end_run() {
    stop_daemon
    log=$out/$step${VRAM:+-$VRAM}.log
    cp "$scratch/log" "$log"
}

# stages KIND: one proof with no daemon, with the time of each stage.
stages() {
    inputs "$1" 1
    keep "$1"
    "$kiln" prove "${request[@]}" --params "$params" --dev-params --vram-limit "${VRAM:-0}" \
        -o "$out/$1-$size.proof"
}

synth() {
    inputs porep 5
    "$kiln" bench synth "${request[@]}"
}

# requests KIND N: one at a time, to an idle daemon. The first is timed from the daemon's start.
requests() {
    local i began
    for ((i = 0; i < $2; i++)); do
        inputs "$1" 1
        began=$(date +%s%3N)
        ((i > 0)) || serve
        "$kiln" bench single -a "$address" "${request[@]}" -o "$out/$1-$size.proof" >"$scratch/said"
        echo "$1-$size, $( ((i > 0)) && echo idle daemon || echo from start): $(($(date +%s%3N) - began)) ms"
    done
    keep "$1"
    end_run
}

# sustained N: different sectors, three at a time.
sustained() {
    local pinned=(${CORES:+taskset -c "$CORES"})
    inputs porep "$1"
    serve "${pinned[@]}"
    preload porep
    "${pinned[@]}" "$kiln" bench batch -a "$address" "${request[@]}" -c "$1" -j 3 | tail -n 7
    end_run
    "$kiln" waterfall "$log" | sed -n '/by CUDA events/,$p'
}

# Each PoSt alone, then both while PoRep fills the card and its queue, all on one connection.
deadlines() {
    local winning wpost
    inputs winning 50 && winning=("${request[@]}")
    inputs wpost 2 && wpost=("${request[@]}")
    inputs porep 5
    serve
    preload winning porep wpost
    "$kiln" bench stress -a "$address" "${wpost[@]}" -c 2
    "$kiln" bench stress -a "$address" "${winning[@]}" -c 50
    "$kiln" bench stress -a "$address" --status-ms 20 "${request[@]}" -j 260 --pause-ms 1000 \
        --and "${winning[@]}" -c 200 --delay-ms 12000 --pause-ms 100 \
        --and "${wpost[@]}" -c 2 --delay-ms 16000 --pause-ms 9000
    "$kiln" status -a "$address"
    end_run
}

queued() {
    inputs porep 1
    serve
    preload porep
    queued_job_bytes 16 48
    end_run
}

# MSMs and transforms from 2^16 to 2^27, with sppark's beside them.
kernels() {
    local sizes=(16 18 20 22 24 27)
    "$kiln" bench kernels
    "$kiln" bench kernels --lg 27 --runs 1
    [[ -z ${PEERS:-} ]] || "$PEERS" kernels "${sizes[@]}"
}

# peer KIND: supraseal's work on the card, with no witness generation. The three percentages are of
# full-size scalars in L, A and B.
peer() {
    local -A flags=([porep]='10 1.31,0.99,3.71' [snap]='16 1.19,0.91,3.26'
        [wpost]='1 99.07,99.27,98.72' [winning]='1 99.12,99.30,98.79')
    keys "$1"
    "$PEERS" prove "$(params_file "$1")" --circuit "$("$kiln" circuit "$1-$size" --json)" \
        --partitions "${flags[$1]% *}" --full "${flags[$1]#* }"
}

# forget KIND: removes its parameters, to make room for the next.
forget() {
    xargs -d '\n' rm <"$params/$1-$size.made"
    rm "$params/$1-$size.made"
}

# A WindowPoSt whose key is only on disk, while PoRep fills the card.
cold_deadline() {
    local wpost
    inputs wpost 1 && wpost=("${request[@]}")
    inputs porep 3
    serve
    preload porep
    dd if="$(params_file wpost)" iflag=nocache count=0 status=none
    "$kiln" bench stress -a "$address" "${request[@]}" -j 3 --and "${wpost[@]}" -c 1 --delay-ms 6000
    end_run
    grep "loaded" "$log"
}

for step in "${@:4}"; do
    echo "== $step"
    IFS=: read -ra words <<<"$step"
    "${words[@]}"
done
