#!/usr/bin/env bash
# A prepared key is used if it is fit, and otherwise reported and left alone. Preparing a real
# circuit takes minutes without a card, so that is in `make gpu-check`.
source tests/cli/common.sh

expect 0 .prepared kiln params dev wpost-2k --prepared --backend cpu --params keys
prepared=$(tail -n 1 out)
read -ra request < <(kiln fixture wpost-2k -o vanilla.json)
prove() { kiln prove "${request[@]}" --backend cpu --params keys --dev-params -o proof 2>&1; }
prepare() { kiln params prepare wpost-2k --backend cpu --params keys "$@"; }

expect 0 'prepared key: ' prove
expect 1 'is not the official key' prepare
expect 0 "$prepared" prepare --dev-params
grep -q 'prepared already' err || fail 'a fit key was made again'

printf x | dd of="$prepared" bs=1 seek=5000 conv=notrunc status=none
expect 0 "its checksum is wrong. It is not used; 'kiln params prepare wpost-2k'" prove
grep -q 'proved and verified' out || fail 'the official file did not serve'

# A run that fails keeps the work so far, and leaves no empty file.
CUDA_VISIBLE_DEVICES='' expect 1 'kiln: ' prepare --dev-params --backend cuda
[[ ! -e $prepared.part ]] || fail 'an empty file was left'
echo work >"$prepared.part"
CUDA_VISIBLE_DEVICES='' expect 1 'kiln: ' prepare --dev-params --backend cuda
[[ -s $prepared.part ]] || fail 'earlier work was lost'

exec 9>"$prepared.part"
flock 9
expect 1 'another process' prepare --dev-params
