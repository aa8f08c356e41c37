#!/usr/bin/env bash
# kiln params fetch and verify, against a mock gateway that misbehaves.
source tests/cli/common.sh

stem=v28-proof-of-spacetime-fallback-merkletree-poseidon_hasher-8-0-0-
stem+=3ea05428c9d11689f23529cde32fd30aabd50f7d2c93657c1d3650bca3e8ea9e
vk=keys/$stem.vk
export no_proxy='*' CACHE_DIRECTORY=$scratch/cache

mkdir served
head -c 400000 /dev/urandom >served/QmKey
head -c 1000 /dev/urandom >served/QmParams
digest() { b2sum "$1" | head -c 32; }
jq -n --arg stem "$stem" --arg vk "$(digest served/QmKey)" --arg params "$(digest served/QmParams)" \
    '{"\($stem).vk": {cid: "QmKey", digest: $vk},
      "\($stem).params": {cid: "QmParams", digest: $params}}' >manifest.json

# gateway MANNER...: replaces the gateway. It ends with this script.
gateway() {
    [[ -z ${gateway_pid-} ]] || kill "$gateway_pid"
    rm -f requests go
    "${program%/*}/kiln-mock-gateway" served "$@" >requests &
    gateway_pid=$!
    eventually test -s requests
    host=http://127.0.0.1:$(head -n 1 requests)
    export IPFS_GATEWAY=$host/ipfs/
}

choice=(--params keys --size 2KiB --type winning --manifest manifest.json)
fetching=("$program" params fetch "${choice[@]}" --retry-wait 1ms)
fetch() { "${fetching[@]}" --vk-only "$@"; }
verify() { kiln params verify --params keys --manifest manifest.json "$@"; }
has_size() { [[ -e $2 && $(stat -c %s "$2") == "$1" ]]; }
asked_from() {
    [[ $(tail -n +2 requests | cut -d' ' -f2 | xargs) == "$*" ]] ||
        fail "the requests were not from $*: $(cat requests)"
}
is_installed() {
    cmp served/QmKey "$vk" || fail 'the file has other bytes'
    [[ ! -e $vk.part ]] || fail 'a partial file was left'
}

# survives MANNERS OFFSETS: from nothing, it ends with the file, having asked from those offsets.
survives() {
    local manners
    read -ra manners <<<"$1"
    rm -rf keys
    gateway "${manners[@]}"
    expect 0 'winning-2k .vk: fetched' fetch
    is_installed
    asked_from "$2"
}

# gives_up MANNERS WORDS OFFSETS
gives_up() {
    local manners
    read -ra manners <<<"$1"
    rm -rf keys
    gateway "${manners[@]}"
    expect 1 "$2" fetch --retries 2
    [[ ! -e $vk ]] || fail 'a bad file has the final name'
    asked_from "$3"
}

survives 'cut cut silent ok' '0 200000 300000 300000'
survives '500 503 cut 429 ok' '0 0 0 200000 200000'
said 'HTTP status 500; trying again in 0.001 s'
said 'HTTP status 503; trying again in 0.002 s'
said 'HTTP status 429; trying again in 1 s'
survives 'cut whole-cut whole' '0 200000 200000'
survives 'cut whole-unsized' '0 200000'
survives 'capped capped ahead ok' '0 200000 300000 300000'
said 'another range'
survives 'cut portal ok' '0 200000 200000'
survives 'cut moved ok' '0 200000 200000'
survives 'wrong ok' '0 0'
said "not $(digest served/QmKey); starting over"
survives 'unsized-cut ok' '0 0'

gives_up wrong "not $(digest served/QmKey)" '0 0'
expect_no_files keys
gives_up portal 'has the digest' '0 0'
gives_up 404 'cannot fetch winning-2k .vk: http://127.0.0.1' 0
said 'ipfs/QmKey: HTTP status 404'
gives_up local 'Protocol "file"' 0
gives_up moved 'redirects' '0 0 0 0 0 0 0 0 0 0 0'
gives_up 'cut 500' 'HTTP status 500' '0 200000 200000 200000'
has_size 200000 "$vk.part" || fail 'what had arrived was not kept'

# Gateways take turns, and one that refuses is not asked again.
rm -r keys
gateway 404 500 500 ok
IPFS_GATEWAY="$host/a, $host/b/,$host/c" expect 0 fetched fetch
[[ $(tail -n +2 requests | xargs) == '/a/QmKey 0 /b/QmKey 0 /c/QmKey 0 /b/QmKey 0' ]] ||
    fail "the turns were wrong: $(cat requests)"
IPFS_GATEWAY=$scratch/served expect 2 'IPFS_GATEWAY takes' fetch

# Settings as people type and save them.
rm -r keys
gateway ok
{ printf '\xef\xbb\xbf' && jq -S '.[].digest |= ascii_upcase' manifest.json | sed 's/$/\r/'; } >saved.json
IPFS_GATEWAY=" HTTP${host#http}/ipfs"$'\r' expect 0 fetched \
    kiln params fetch "${choice[@]/manifest.json/saved.json}" --vk-only
is_installed

# No message has a gateway's password.
rm -r keys
gateway 500 wrong ok
IPFS_GATEWAY=http://user:secret@${host#http://} expect 0 fetched fetch
said "${host#http://}/QmKey: HTTP status 500"
said "what came from ${host#http://} has"
! grep secret out err || fail 'the password was shown'
IPFS_GATEWAY=user:secret@${host#http://} expect 2 'IPFS_GATEWAY takes' fetch
! grep secret out err || fail 'the password was shown'

# What an earlier run left may be complete, or wrong.
gateway ok
mv "$vk" "$vk.part"
expect 0 fetched fetch
rm "$vk"
head -c 1234 /dev/zero >"$vk.part"
expect 0 fetched fetch
is_installed
asked_from 400000 1234 0

# A disk that is too small, and one that stops taking bytes.
gives_up huge 'it needs 1099511627776 MiB more' 0
expect_no_files keys
gateway ok
(ulimit -f 100 && expect 1 '.vk: File too large' fetch)
[[ ! -e $vk ]] || fail 'a short file has the final name'
expect 0 fetched fetch
is_installed
asked_from 0 102400

# start_two: one copy has half the file, and another waits for it.
start_two() {
    rm -rf keys
    gateway hold ok
    "${fetching[@]}" --vk-only >first.out &
    first=$!
    eventually has_size 200000 "$vk.part"
    "${fetching[@]}" --vk-only >second.out 2>second.err &
    second=$!
    eventually grep -qs 'waiting for another process' second.err
    [[ ! -e $vk ]] || fail 'half a file has the final name'
    rm second.err
}
start_two
touch go
wait "$first" || fail 'the first copy failed'
wait "$second" || fail 'the second copy failed'
grep -q 'already there' second.out || fail 'the second copy did not take the file as it was'
is_installed
asked_from 0

start_two
disown "$first"
kill -KILL "$first"
wait "$second" || fail 'the second copy did not take over'
is_installed
asked_from 0 200000

# Only what is missing or damaged is fetched, and a damaged file stays until there is a good one.
gateway ok
expect 0 'winning-2k .params: fetched' "${fetching[@]}"
said 'winning-2k .vk: already there'
asked_from 0
expect 0 'winning-2k .params: ok' verify
said 'winning-2k .vk: ok'
printf 'bad bytes' | dd of="$vk" bs=1 seek=777 conv=notrunc status=none
verify >out 2>err && fail 'a damaged file passed'
said "its digest is $(digest "$vk"), not $(digest served/QmKey)"
said 'winning-2k .params: ok'
said 'bad or missing files: 1 of 2'
gateway 404 ok
expect 1 'replacing it' fetch
has_size 400000 "$vk" || fail 'the file was removed with nothing to take its place'
expect 0 fetched fetch
is_installed

rm "keys/$stem.params"
expect 0 'winning-2k .vk: ok' verify
verify --size 2k --type winning >out 2>err && fail 'a missing file passed'
said '.params: No such file'
expect 1 'no parameter files to check in served' kiln params verify --params served
expect 1 'lacks the key' verify --size 8MiB
expect 1 'is not a CID' verify --manifest <(jq '.[].cid = "../x?"' manifest.json)
expect 1 'is not 32 hex digits' verify --manifest <(jq '.[].digest += "00"' manifest.json)

# Without a manifest the CIDs and digests are the official ones.
kiln params verify --params keys >out 2>err && fail 'an unofficial file passed'
said 'not ffd79788d614d27919ae5bd2d94eacb6'
expect 1 'cannot fetch winning-32g .vk' kiln params fetch --params keys
said 'ipfs/QmZCvxKcKP97vDAk8Nxs9R1fWtqpjQrAhhfXPoCi1nkDoF: HTTP status 404'

# A really full disk and a really read-only one, where this user may have mounts of its own.
if unshare -rm true 2>/dev/null; then
    mounted() { unshare -rm sh -c "mount $1 keys && exec \"\$@\"" sh "${@:2}"; }
    gateway ok unsized
    expect 1 'no space for' mounted '-t tmpfs -o size=100k none' "${fetching[@]}"
    expect 1 'No space left on device' mounted '-t tmpfs -o size=100k none' "${fetching[@]}"
    rm -r keys/.kiln
    expect 0 'already there' mounted '-o bind,ro keys' "${fetching[@]}" --vk-only
    grep -qr "$(digest served/QmKey)" cache || fail 'the record did not go to the cache'
    mounted '-o bind,ro keys' "${fetching[@]}" >out 2>err && fail 'it wrote to a read-only disk'
    said 'Read-only file system'
fi
