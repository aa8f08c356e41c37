#!/usr/bin/env bash
# on_card.sh TARBALL: unpacks a release where there is a card, and proves each kind at 2 KiB through
# its daemon. The driver's compiler is turned off, so the card must run code that the release holds.
set -euo pipefail
scratch=$(mktemp -d)
kiln=$scratch/release/bin/kiln params=$scratch/params kinds=(porep snap wpost winning)
source scripts/daemon.sh
export CUDA_DISABLE_PTX_JIT=1
unset LD_LIBRARY_PATH

mkdir "$scratch/release"
tar -C "$scratch/release" --strip-components=1 -xzf "$1"
scripts/dev_params.sh "$kiln" "$params" "${kinds[@]/%/-2k}"
write_config "${kinds[@]/%/-2k}"
grep -qx 'backend = "cuda"' "$scratch/kiln.toml" || { echo "there is no card" >&2 && exit 1; }
printf '[daemon]\nlisten = "unix://%s/socket"\n' "$scratch" >>"$scratch/kiln.toml"
"$kiln" doctor -c "$scratch/kiln.toml"

start_daemon "unix://$scratch/socket"
for kind in "${kinds[@]}"; do
    read -ra request < <("$kiln" fixture "$kind-2k" -o "$scratch/input")
    "$kiln" bench single -a "$address" "${request[@]}" -o "$scratch/proof" | grep timings
    "$kiln" verify "${request[@]}" --params "$params" --dev-params --proof "$scratch/proof"
done

# Besides its own libraries, the worker has loaded only glibc's and the driver's.
worker=$(grep -m1 -oP 'worker 0 is process \K\d+' "$scratch/log")
grep -q libcuda.so "/proc/$worker/maps"
if grep -oP '/\S*\.so\S*$' "/proc/$worker/maps" | grep -vF "$scratch/release/" |
    grep -vE '/(ld-linux-x86-64|lib(c|m|dl|rt|pthread|resolv|cuda|nvidia-[a-z-]+))\.so'; then
    echo "the worker uses these libraries of the host's" >&2
    exit 1
fi
stop_daemon
echo "the release has proved all four kinds on $(nvidia-smi -L | head -n 1 | sed 's/ (UUID.*//')"
