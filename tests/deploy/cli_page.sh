# shellcheck shell=bash
# Sourced by booted.sh. Runs the examples of cli.md as written, and its synopses with every option.

as_user() { runuser -u curio -- env -C home "$@"; }

# What stands for a placeholder. The first key that is there counts: one with the line's --type and
# the option before the placeholder, one with that option, or the placeholder alone.
declare -A values=(
    [ADDR]=127.0.0.1:9820 [CONCURRENCY]=2 [COUNT]=2 [DIR]=params [ID]=wpost-2k [ITERATIONS]=1 [KIND]=wpost
    [LEVEL]=info [MS]=100 [N]=1 [S]=60 [SIZE]=2KiB [TIME]=1s ['wpost|winning']=wpost
    ['-c FILE']=cli.toml ['-o FILE']=output ['--proof FILE']=wpost.proof ['snap --proof FILE']=snap.proof
    ['--manifest FILE']=manifest.json ['--lg N']=10 ['--partition N']=0)

# Makes a fixture, and learns the values of its flags.
learn() {
    read -ra flags < <(as_user kiln fixture "$1-2k" -o "$1.json" "${@:2}")
    for ((i = 0; i < ${#flags[@]}; i += 2)); do
        for placeholder in N HEX FILE; do values["$1 ${flags[i]} $placeholder"]=${flags[i + 1]}; done
    done
    as_user kiln params dev "$1-2k" --params params
    as_user kiln prove "${flags[@]}" --params params --dev-params -o "$1.proof"
}

fill() {
    local words word last type
    sed 's/--c1 FILE | //; s/[][]\|\.\.\.//g' | while read -ra words; do
        last='' type=wpost
        for word in "${words[@]}"; do
            [[ $word != snap ]] || type=snap
            printf '%s ' "${values["$type $last $word"]-${values["$last $word"]-${values[$word]-$word}}}"
            last=$word
        done
        echo
    done
}

synopsis() { FILL=fill run cli.md "$@"; }

# The gateway serves this folder, and a manifest gives its two files the official names.
publish_keys() {
    local file entries=()
    for file; do
        cp "$file" "Qm${file##*.}"
        entries+=("\"${file##*/}\": {\"cid\": \"Qm${file##*.}\", \"digest\": \"$(b2sum "$file" | cut -c-32)\"}")
    done
    echo "{${entries[0]}, ${entries[1]}}" >home/manifest.json
}

run cli.md 'kiln params dev porep-2k' 0 'valid proof: porep-2k'
learn snap
learn wpost --sectors 1
values[REQUEST]=${flags[*]} values[LOAD]="${flags[*]} -c 2"
tr -d '[]" \n' <home/wpost.json | base64 -d >entry
values[NUM:COMM_R]=$(od -An -tu8 -N8 entry | tr -d ' '):$(od -An -tx1 -j8 -N32 entry | tr -d ' \n')
as_user kiln params dev winning-2k --params params
for name in a b; do as_user kiln fixture porep-2k --seed $RANDOM -o $name.json; done
{ echo 'daemon.listen = "127.0.0.1:9820"' && cpu_config /trial/home/params; } >home/cli.toml

synopsis 'kiln doctor' 0 'failures: 0'
synopsis 'kiln prove REQUEST' 0 'proved and verified'
synopsis 'kiln verify REQUEST' 0 'valid proof: wpost.*valid proof: wpost.*valid proof: snap'
synopsis 'kiln check' 0 'valid input'
synopsis 'kiln circuit' 0 digest
synopsis 'kiln fixture ID' 0 '--type wpost'
synopsis 'kiln bench synth' 0 CPU
synopsis 'kiln bench kernels' 0 'G2 MSM'

publish_keys home/trial/v28*
values[DIR]=fetched
synopsis 'kiln params fetch' 0 'vk: fetched.*vk: ok'
values[DIR]=prepared
synopsis 'kiln params dev ID' 0 '\.prepared'
rm home/prepared/*.prepared
synopsis 'kiln params prepare' 0 'prepared wpost-2k in'

LIMIT=3 synopsis 'kiln daemon' 124 'serving on 127.0.0.1:9820'
systemd-run -u cli-kiln kiln daemon -c /trial/home/cli.toml
eventually kiln status &>/dev/null
synopsis 'kiln status' 0 'uptime.*kiln_ready 1.*loaded'
synopsis 'kiln bench single' 0 COMPLETED
synopsis 'kiln bench batch' 0 'completed: +2.*completed: +5'
synopsis 'kiln bench stress LOAD' 0 '(wpost +2 +0 .*){2}status'
run cli.md 'fixture winning-2k' 0 'winning +5 +0'
systemctl stop cli-kiln
