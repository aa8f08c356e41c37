#!/usr/bin/env bash
# booted.sh deb|tarball: packages.sh runs this as root in a clean Debian that has booted systemd and
# has only loopback. /trial holds the packages and the manual, whose commands it runs as written.
set -euo pipefail
package=$1
cd /trial
export HOME=/root PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin

fail() { echo "FAILED: $*" && exit 1; }
eventually() {
    for _ in {1..600}; do "$@" && return; sleep 0.1; done
    fail "this never came true: $*"
}

# run PAGE WORDS [STATUS SAYING]: runs the page's block of commands that has those words, after the
# filter that FILL names.
run() {
    local status=0
    awk -v words="$2" -v page="$1" '
        /^```sh$/ { line = NR; block = ""; next }
        /^```$/ && line && index(block, words) { printf "%s", block; print page ":" line >>"covered"; exit }
        /^```$/ { line = 0 }
        { block = block $0 "\n" }' "docs/$1" | "${FILL:-cat}" >block
    [[ -s block ]] || fail "$1 has no block with '$2'"
    runuser -u curio -- env -C "${FROM:-/trial/home}" HOME=/trial/home ${LIMIT:+timeout "$LIMIT"} \
        bash -e -o pipefail /trial/block >out 2>&1 || status=$?
    if ((status != ${3:-0})) || [[ ! $(<out) =~ ${4:-^} ]]; then
        fail "$1: '$2' exited with $status: $(cat out)"
    fi
    echo "ran $1: $2"
}

property() { systemctl show kiln --value -p "$1"; }
has_restarted() { [[ $(property NRestarts) == 1 && $(property ActiveState) == active ]]; }

# cpu_config DIRECTORY
cpu_config() {
    printf '[srs]\nparam_cache = "%s"\ndev_params = true\n[gpus]\nbackend = "cpu"\n' "$1"
    printf '[pipeline]\nenabled = true\n'
}

service_proves() {
    local request
    read -ra request < <(kiln fixture wpost-2k -o vanilla.json)
    runuser -u curio -- kiln bench single -a unix:///run/curio/cuzk.sock "${request[@]}" -o home/proof
    kiln verify "${request[@]}" --params home/trial --dev-params --proof home/proof
}

install_it() {
    useradd curio
    echo 'curio ALL=(ALL) NOPASSWD:SETENV: ALL' >/etc/sudoers.d/curio
    echo 'Defaults env_keep += IPFS_GATEWAY' >>/etc/sudoers.d/curio
    chown -R curio home
    if [[ $package == deb ]]; then run install.md 'apt install'; else run install.md 'tar -C'; fi
    if ldd "$(realpath "$(command -v kiln)")" | grep '=>' | grep -vE '/kiln/|lib(c|m|dl|rt|pthread|resolv)\.so'; then
        fail "it uses a library of the host's"
    fi
    systemd-analyze verify --man=no kiln.service
    run install.md 'kiln params dev' 0 valid
}

# The gateway answers any request with an error in words, so a digest is wrong only once TLS works.
certificates_are_the_hosts() {
    local fetch=(kiln params fetch --params fetched --size 2k --type wpost --vk-only --retries 0)
    openssl req -x509 -newkey ed25519 -nodes -subj /CN=gateway -addext subjectAltName=IP:127.0.0.1 \
        -keyout gateway.key -out gateway.crt
    openssl s_server -quiet -WWW -accept 127.0.0.1:8443 -key gateway.key -cert gateway.crt &
    eventually openssl s_client -connect 127.0.0.1:8443 </dev/null &>/dev/null
    export IPFS_GATEWAY=https://127.0.0.1:8443/
    if "${fetch[@]}" 2>out || ! grep -i certificate out; then fail "it trusts anyone: $(cat out)"; fi
    cp gateway.crt /usr/local/share/ca-certificates/
    update-ca-certificates
    if "${fetch[@]}" 2>out || ! grep digest out; then fail "it ignores the host's: $(cat out)"; fi
    run install.md 'params fetch' 1 'digest|free'
}

serve() {
    run install.md 'kiln doctor' 1 'driver|CUDA'
    if systemctl start kiln; then fail "it serves with no card"; fi
    systemctl stop kiln
    install -o kiln home/trial/v28* /var/lib/kiln/params/
    cpu_config /var/lib/kiln/params >/etc/kiln/kiln.toml
    run install.md 'enable --now' 0 uptime
    service_proves
    if runuser -u nobody -- kiln status -a unix:///run/curio/cuzk.sock; then fail "anyone may connect"; fi
    run hardware.md 'kiln metrics' 0 wpost-2k
    run troubleshooting.md journalctl 0 dev_params
}

the_watchdog_restarts_only_a_stuck_daemon() {
    mkdir /run/systemd/system/kiln.service.d
    printf '[Service]\nWatchdogSec=4\n' >/run/systemd/system/kiln.service.d/watchdog.conf
    systemctl daemon-reload
    run install.md 'systemctl restart'
    sleep 10
    [[ $(property NRestarts) == 0 ]] || fail "a sound daemon was restarted"
    kill -STOP "$(property MainPID)"
    eventually has_restarted
    service_proves
}

move_from_cuzk() {
    systemctl disable --now kiln
    printf '[Service]\nExecStart=sleep infinity\n[Install]\nWantedBy=multi-user.target\n' \
        >/etc/systemd/system/cuzk.service
    systemctl enable --now cuzk
    mkdir -p /data/zk
    cp -r /var/lib/kiln/params /data/zk/
    cpu_config /data/zk/params >/data/zk/cuzk.toml
    run migration.md 'sudo cp'
    run migration.md 'params verify' 1 'digest|official' # development keys are all that we have
    run migration.md 'disable --now cuzk' 0 'no effect: pipeline.enabled'
    service_proves
    journalctl -u kiln >home/daemon.log
    run migration.md 'disable --now kiln'
    systemctl is-active cuzk
}

other_pages() {
    export PATH=$PATH:/trial/tools/bin
    install -d -o curio /run/curio
    chown -R curio /data/zk
    LIMIT=3 run configuration.md 'kiln daemon' 124 'ready, serving'
    run parameters.md 'params fetch' 1 'digest|free'
    systemctl start kiln
    systemd-run -u tcp-kiln kiln daemon -l 127.0.0.1:9820
    eventually kiln status &>/dev/null
    run grpc.md grpcurl 0 uptime\|gpus
    run monitoring.md 'kiln waterfall' 0 Verdict
    for tool in haproxy kubectl promtool; do FROM=/usr/share/doc/kiln/deploy run fleet.md $tool; done
    grep -q 'kind: DaemonSet' home/kiln.yaml
    systemctl stop tcp-kiln
    # shellcheck source=tests/deploy/cli_page.sh
    source cli_page.sh
    run install.md 'apt remove'
    if systemctl is-active kiln; then fail "it outlives its package"; fi
}

install_it
certificates_are_the_hosts
serve
the_watchdog_restarts_only_a_stuck_daemon
move_from_cuzk
[[ $package != deb ]] || other_pages
touch passed
