#!/usr/bin/env bash
# conformance.sh BUILD: the comparisons with the reference that take seconds each.
source tests/conformance/common.sh

public_inputs_agree() {
    "$oracle" seal-inputs --count 100 --seed "$seed" >"$scratch/inputs"
    KILN_SEAL_INPUTS=$scratch/inputs "$build/filecoin_porep_inputs_test"
}

check both_directions wpost-2k 10
check as_predicted wpost-2k
check prepared_proof_is_the_same wpost-2k
check public_inputs_agree
for kind in porep snap winning wpost; do
    check same_rows $kind-2k
    check fixture_is_valid $kind-2k
done
for type in 0 5 10; do check real_witness_is_the_same porep $type; done
check real_witness_is_the_same snap 0
check real_witness_is_the_same winning 0
for type in 5 10; do check real_witness_is_the_same wpost $type; done
finish
