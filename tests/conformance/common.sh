# shellcheck shell=bash
# Comparisons of kiln with the reference. A script sources this with the build folder as $1.
# KILN, PROBE and ORACLE may name the programs, and PARAMS a folder for development parameters.
set -euo pipefail
build=${1:-build}
kiln=${KILN:-$build/kiln} probe=${PROBE:-$build/kiln-probe}
oracle=${ORACLE:-build/oracle/release/oracle}
params=${PARAMS:-$build/dev-params} # kept between runs, and shared with `make demo`
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
source scripts/checks.sh

seed=${SEED:-$RANDOM}
echo "== $0, with SEED=$seed"

need_params() { scripts/dev_params.sh "$kiln" "$params" "$@"; }

# The next two write $scratch/input, and set $request to its flags.

# real KIND TYPE [FLAG...]: the reference seals sectors, and makes a request of that proof type.
real() {
    local flags=(--registered-proof "$2" --seed "$seed" "${@:3}" -o "$scratch/input")
    case $1 in
    porep)
        "$oracle" seal "${flags[@]}"
        request=(--type porep --c1 "$scratch/input" --registered-proof "$2" --sector-num 1)
        ;;
    snap) read -ra request < <("$oracle" seal-update "${flags[@]}") ;;
    *) read -ra request < <("$oracle" seal-post "${flags[@]}") ;;
    esac
}

# fixture ID
fixture() { read -ra request < <("$kiln" fixture "$1" --seed "$seed" -o "$scratch/input"); }

same_rows() { "$probe" rows "$1" | "$oracle" diff-rows "$1"; }

# same_witness PARTITION
same_witness() {
    "$probe" witness "${request[@]}" --batch-partition "$1" |
        "$oracle" diff-witness "${request[@]}" --batch-partition "$1"
}

# real_witness_is_the_same KIND TYPE [PARTITION]
real_witness_is_the_same() {
    real "$1" "$2"
    same_witness "${3:-0}"
}

# fixture_is_valid ID [PARTITION]: the reference accepts it, and has the same witness.
fixture_is_valid() {
    fixture "$1"
    "$oracle" check "${request[@]}"
    same_witness "${2:-0}"
}

reference_accepts_proof() {
    "$oracle" verify "${request[@]}" --params "$params" --proof "$scratch/proof"
}

# proof_is_accepted ID TYPE
proof_is_accepted() {
    need_params "$1"
    real "${1%-*}" "$2"
    "$kiln" prove "${request[@]}" --params "$params" --dev-params -o "$scratch/proof"
    reference_accepts_proof
}

# both_directions ID TYPE: from one trapdoor, bellperson's files are ours; and each prover, with the
# other's files, gives the same un-randomised proof.
both_directions() {
    local theirs=$scratch/bellperson file
    "$oracle" setup "$1" --seed 1 --params "$theirs"
    need_params "$1"
    for file in "$theirs"/*; do cmp "$file" "$params/${file##*/}"; done
    real "${1%-*}" "$2"
    "$probe" unblinded "${request[@]}" --params "$theirs" -o "$scratch/ours"
    "$oracle" prove --unblinded "${request[@]}" --params "$params" -o "$scratch/theirs"
    cmp "$scratch/ours" "$scratch/theirs"
}

# prepared_proof_is_the_same ID: a prepared key gives bellperson's un-randomised proof. The first
# point of H is spoiled after bellperson's turn, so that only the prepared key can.
prepared_proof_is_the_same() {
    local keys=$scratch/keys
    fixture "$1"
    "$kiln" params dev "$1" --prepared --params "$keys"
    "$oracle" prove --unblinded "${request[@]}" --params "$keys" -o "$scratch/theirs"
    printf spoiled | dd of="$(echo "$keys"/*.params)" bs=1 seek=$(($(stat -c %s "$keys"/*.vk) + 20)) \
        conv=notrunc status=none
    "$probe" unblinded "${request[@]}" --params "$keys" -o "$scratch/ours"
    cmp "$scratch/ours" "$scratch/theirs"
    rm "$keys"/*.prepared
    if "$probe" unblinded "${request[@]}" --params "$keys" -o "$scratch/ours"; then false; fi
}

# as_predicted ID: the keys and a proof are what the oracle works out from the trapdoor.
as_predicted() {
    fixture "$1"
    "$oracle" predict "$1" --seed 1 "${request[@]}" --samples 200 -o "$scratch/prediction"
    need_params "$1"
    PROBE=$probe tests/conformance/as_predicted.sh "$build" "$scratch/prediction" \
        "$params/$(grep -o '[^/]*\.params$' "$params/$1.made")" cpu 0 "${request[@]}"
}
