#!/usr/bin/env bash
# headline.sh KILN PARAMS_DIR OUT_DIR: measures and prints the README's table, from the steps of
# full_size.sh. Their own output goes to standard error. PARAMS_DIR holds one kind's development
# parameters at a time, up to 68 GiB.
# shellcheck disable=SC2016 # the dollars are awk's
set -euo pipefail
shopt -s inherit_errexit
steps=(bench/full_size.sh "$@")

# figure STEP PROGRAM: what the awk program finds in the step's output.
figure() {
    local said
    said=$("${steps[@]}" "$1")
    echo "$said" >&2
    awk "$2"' END { exit !found }' <<<"$said"
}

# From the first kernel to the last, over N sectors.
sustained() {
    figure "sustained:$1" '/% busy, .* of / { printf "%.2f s a sector", $(NF - 1) / '"$1"'; found = 1 }'
}

# The second of two requests.
idle() {
    figure "requests:$1:2" '/idle daemon/ { ms = $(NF - 1); found = 1
        if (ms < 1000) printf "%d ms", ms; else printf "%.2f s", ms / 1000 }'
}

table=$'| Proof | Time |\n|---|---|'
row() {
    local time
    time=$("${@:2}")
    table+=$'\n'"| $1 | $time |"
}

forget() { "${steps[@]}" "forget:$1" >&2; }

PREPARED=1 row 'PoRep, sustained' sustained 5
VRAM=15GiB row 'PoRep, with the card capped at 15 GiB' sustained 4
forget porep
row 'WindowPoSt, a full partition' idle wpost
forget wpost
row WinningPoSt idle winning
forget winning
PREPARED=1 row SnapDeals idle snap
VRAM=15GiB row 'SnapDeals, with the card capped at 15 GiB' idle snap
forget snap
echo "$table"
