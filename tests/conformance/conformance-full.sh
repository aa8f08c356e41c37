#!/usr/bin/env bash
# conformance-full.sh [BUILD]: the comparisons that take minutes each. It needs kiln, kiln-probe and
# the oracle, and no card.
source tests/conformance/common.sh

# same_digest ID: the reference's counts and digest are ours, and those on file.
same_digest() {
    local theirs ours
    theirs=$("$oracle" digest "$1")
    ours=$("$kiln" circuit "$1" --digest | awk '$1 != "params_bytes" { print $2 }' | paste -sd' ')
    printf 'reference: %s\nkiln:      %s\n' "$theirs" "$ours"
    [[ $ours == "$theirs" ]]
    grep -qxF "$theirs" tests/vectors/circuits.txt || { echo "circuits.txt lacks this line" && false; }
}

# The longest go first.
check both_directions porep-2k 5
check fixture_is_valid wpost-32g
check fixture_is_valid porep-32g 9
check fixture_is_valid snap-32g 15
for size in 64g 32g 512m 8m; do
    for kind in wpost porep snap winning; do check same_digest $kind-$size; done
done
check fixture_is_valid winning-32g

for type in 0 5 10; do check proof_is_accepted porep-2k $type; done
for kind in porep snap winning; do check as_predicted $kind-2k; done
for kind in porep snap winning; do check prepared_proof_is_the_same $kind-2k; done
for type in 1 6 11; do check real_witness_is_the_same porep $type; done
check real_witness_is_the_same snap 1 3
check real_witness_is_the_same winning 1
for type in 6 11; do check real_witness_is_the_same wpost $type; done
finish
