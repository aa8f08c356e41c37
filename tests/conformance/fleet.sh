#!/usr/bin/env bash
# fleet.sh KILN ORACLE PARAMS_DIR: tests/deploy/fleet.sh with real daemons. Each job is another
# 2 KiB WindowPoSt, and the reference verifies its proof.
oracle=$(realpath "$2") params=$(realpath "$3")
source tests/deploy/fleet.sh

run_daemon() {
    sed -i '/^\[srs\]/,$d' "$1"
    printf '[srs]\nparam_cache = "%s"\ndev_params = true\npreload = ["wpost-2k"]\n' "$params" >>"$1"
    printf '[gpus]\nbackend = "cpu"\n' >>"$1"
    exec "$program" daemon -c "$1"
}

make_job() { kiln fixture wpost-2k --seed "$1" -o "$1.job" >"$1.flags"; }

# shellcheck disable=SC2046 # the file holds flags
is_its_proof() { "$oracle" verify $(<"$1.flags") --params "$params" --proof "$1.proof" >/dev/null; }

serve_200_jobs
