#!/usr/bin/env bash
# Has each file of deploy/ read by the program that it is for. Takes kiln and kiln-fake-daemon.
set -euo pipefail
kiln=$(realpath "$1") fake=$2 scratch=$(mktemp -d)
source scripts/checks.sh
metrics=$scratch/metrics
sed 's/0\.0\.0\.0:982./127.0.0.1:0/; /^shutdown/d' deploy/kiln.fleet.toml >"$scratch/kiln.toml"
"$fake" -c "$scratch/kiln.toml" 2>"$scratch/log" &
daemon=$!
trap 'kill $daemon; rm -rf "$scratch"' EXIT
until address=$(grep -soP 'ready, serving on \K.*' "$scratch/log"); do kill -0 $daemon && sleep 0.05; done
"$kiln" preload -a "$address" -c porep-32g >/dev/null
"$kiln" metrics -a "$address" >"$metrics"
if grep WARN "$scratch/log" | grep -v 'lock limit'; then exit 1; fi

# It remarks on two of cuzk's names, which must stay.
promtool_accepts_the_metrics() {
    promtool check metrics <"$metrics" 2>"$scratch/remarks" || (($? == 3))
    diff - "$scratch/remarks" <<'END'
cuzk_proofs_completed counter metrics should have "_total" suffix
cuzk_proofs_failed counter metrics should have "_total" suffix
END
}

promtool_accepts_the_alerts() {
    promtool check rules deploy/alerts.yaml
    promtool test rules tests/deploy/alerts_test.yaml
}

promtool_accepts_the_dashboards_queries() {
    jq '{groups: [{name: "all", rules: [.panels[].targets[].expr] | to_entries
        | map({record: "query\(.key)", expr: .value})}]}' deploy/dashboard.json >"$scratch/rules"
    promtool check rules "$scratch/rules"
}

alerts_and_dashboard_name_only_real_metrics() {
    grep -ohE '\b(kiln|cuzk)_\w+' deploy/{alerts.yaml,dashboard.json} | sort -u >"$scratch/used"
    [[ -s $scratch/used ]]
    if grep -vxFf <(grep -oE '^\w+' "$metrics") "$scratch/used"; then false; fi
}

haproxy_accepts_its_file() {
    haproxy -c -f deploy/haproxy.cfg
    KILN_SERVICE=localhost haproxy -c -f deploy/haproxy.cfg
}

systemd_accepts_the_unit() {
    sed "s|^ExecStart=kiln|ExecStart=$kiln|" deploy/kiln.service >"$scratch/kiln.service"
    systemd-analyze verify --man=no "$scratch/kiln.service" 2>&1 | tee "$scratch/remarks"
    if grep kiln "$scratch/remarks"; then false; fi
}

the_man_page_has_every_word_of_the_help() {
    scripts/man_page.sh "$kiln" >"$scratch/kiln.1"
    mandoc -Tlint -Wwarning "$scratch/kiln.1"
    mandoc -Tascii -Owidth=1000 "$scratch/kiln.1" | sed 's/.\x08//g' | tr -d ' \n' >"$scratch/page"
    for command in daemon 'params fetch' 'bench kernels' fixture verify waterfall; do
        # shellcheck disable=SC2086
        grep -qF -- "$("$kiln" $command --help | tr -d ' \n' | cut -c7-)" "$scratch/page"
    done
    grep -qF 'backend cuda|cpu\fR' "$scratch/kiln.1" # a value in lower case is still a value
}

# completes EXPECTED WORD...
completes() {
    COMP_WORDS=("$kiln" "${@:2}") COMP_CWORD=$(($# - 1))
    _kiln "$kiln"
    [[ ${COMPREPLY[*]} == "$1" ]] || { echo "'${*:2}' gave '${COMPREPLY[*]}'" && false; }
}

bash_completes_commands_and_options() {
    set +e +o pipefail
    source deploy/kiln.bash
    completes 'params preload prove' p && completes 'dev fetch prepare verify' params '' &&
        completes 'single stress synth' bench s && completes '--listen --log-level' daemon --l &&
        completes '--c1' bench single -a x --c1 && completes '' daemon -c '' && completes '' nothing ''
}

# The messages are in backquotes, in the first column.
troubleshooting_quotes_real_messages() {
    local message n=0
    tr '\n' ' ' < <(find src -type f -exec cat {} +) | sed 's/" *"//g' >"$scratch/sources"
    # shellcheck disable=SC2016
    while read -r message; do
        grep -qF -- "$message" "$scratch/sources" || { echo "kiln never says: $message" && false; }
        n=$((n + 1))
    done < <(grep '^|' docs/troubleshooting.md | cut -d'|' -f2 | grep -oP '`[^`]+`' | tr -d '`')
    ((n > 0))
}

with() { if command -v "$1" >/dev/null; then check "$2"; else skip "$2: $1 is not installed"; fi; }

with promtool promtool_accepts_the_metrics
with promtool promtool_accepts_the_alerts
with promtool promtool_accepts_the_dashboards_queries
check alerts_and_dashboard_name_only_real_metrics
with haproxy haproxy_accepts_its_file
with systemd-analyze systemd_accepts_the_unit
with mandoc the_man_page_has_every_word_of_the_help
check bash_completes_commands_and_options
check troubleshooting_quotes_real_messages
finish
