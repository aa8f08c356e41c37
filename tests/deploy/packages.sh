#!/usr/bin/env bash
# packages.sh DIST WORK: tries the packages in DIST as a new user would, in a clean Debian 12 that it
# keeps in WORK. It needs root, the network, Debian's debootstrap, systemd-container, qemu-user,
# haproxy and promtool, and kubectl. ONLY picks checks by name.
set -euo pipefail
dist=$(realpath "$1") work=$(realpath -m "$2")
mkdir -p "$work"
scratch=$(mktemp -d -p "$work") covered=$scratch/covered
trap 'rm -rf "$scratch"' EXIT
source scripts/checks.sh

if [[ ! -e $work/debian.made ]]; then
    rm -rf "$work/debian"
    debootstrap --variant=minbase --include=systemd,dbus,sudo,ca-certificates bookworm "$work/debian"
    touch "$work/debian.made"
fi

new_root() {
    root=$scratch/root
    cp -a "$work/debian" "$root"
}

in_root() { systemd-nspawn --quiet --register=no --keep-unit --console=pipe -D "$root" "$@" </dev/null; }

# Programs that the manual mentions, and that are not kiln's. Only HAProxy needs libraries.
lend_tools() {
    scripts/bundle.sh "$root/trial/tools" "$(command -v haproxy)"
    for tool in promtool kubectl grpcurl; do cp "$(command -v $tool)" "$root/trial/tools/bin/"; done
}

# installs_and_serves deb|tarball
installs_and_serves() {
    new_root
    mkdir -p "$root/trial/home"
    cp -r docs tests/deploy/{booted,cli_page}.sh "$root/trial/"
    cp "$dist"/kiln{-*.tar.gz,_*.deb} "$root/trial/home/"
    [[ $1 != deb ]] || lend_tools
    cat >"$root/etc/systemd/system/trial.service" <<END
[Unit]
After=multi-user.target
Requires=multi-user.target
SuccessAction=poweroff
FailureAction=poweroff
[Service]
ExecStart=bash /trial/booted.sh $1
StandardOutput=file:/trial/log
END
    in_root --private-network --boot systemd.unit=trial.service >/dev/null
    grep -v "^proof: " "$root/trial/log"
    cat "$root/trial/covered" >>"$covered"
    [[ -e $root/trial/passed ]]
}

# The other pages are the developers'.
every_block_of_the_manual_was_run() {
    cd docs
    if grep -n '^```sh' -- *.md | cut -d: -f1,2 | grep -vE '^(testing|architecture|performance)\.md' |
        grep -vxFf "$covered"; then false; fi
}

# qemu64 has nothing past SSE3. A program that qemu starts runs natively, so the daemon's file is
# swapped for a script that emulates it again, before its worker is replaced.
the_tarball_proves_on_an_old_cpu() {
    local request
    tar -C "$scratch" --strip-components=1 -xzf "$dist"/kiln-*.tar.gz
    kiln() { qemu-x86_64 -cpu qemu64 "$scratch/bin/emulated" "$@"; }
    cp "$scratch"/bin/{kiln,emulated}
    kiln check --c1 tests/vectors/seal-5.json
    # shellcheck disable=SC2046 # the file holds flags
    kiln check $(cat tests/vectors/snap.flags)
    params=$scratch/params kiln=$scratch/bin/kiln
    kiln params dev wpost-2k --params "$params"
    read -ra request < <(kiln fixture wpost-2k -o "$scratch/vanilla.json")

    source scripts/daemon.sh
    trap '[[ -z $daemon ]] || kill -KILL "$daemon"' EXIT
    write_config
    start_daemon "unix://$scratch/socket" qemu-x86_64 -cpu qemu64
    printf '#!/bin/sh\nexec qemu-x86_64 -cpu qemu64 %s "$@"\n' "$scratch/bin/emulated" >"$scratch/script"
    install "$scratch/script" "$kiln"
    worker() { grep -oP 'worker 0 is process \K\d+' "$scratch/log" | tail -n 1; }
    kill -KILL "$(worker)"
    kiln bench single -a "$address" "${request[@]}" -o "$scratch/proof"
    readlink "/proc/$(worker)/exe" | grep qemu
    stop_daemon
    kiln verify "${request[@]}" --params "$params" --dev-params --proof "$scratch/proof"
}

# The root gets what the README asks for, and the host's certificates and name servers.
a_clone_builds_and_proves() {
    new_root
    cp "$(command -v micromamba)" "$root/usr/local/bin/"
    cp /etc/hosts "$root/etc/"
    in_root apt-get install -qq --no-install-recommends git make >/dev/null
    cp "${SSL_CERT_FILE:-/etc/ssl/certs/ca-certificates.crt}" "$root/etc/ssl/certs/ca-certificates.crt"
    git clone -q --bare . "$root/srv/kiln.git"
    in_root -E SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
        sh -ec "git clone file:///srv/kiln.git /root/kiln; cd /root/kiln
                $(grep -m1 '^make demo' README.md)"
}

# Two machines of one name cannot boot at once.
JOBS=1
check installs_and_serves deb
check installs_and_serves tarball
check every_block_of_the_manual_was_run
check the_tarball_proves_on_an_old_cpu
check a_clone_builds_and_proves
finish
