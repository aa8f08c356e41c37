#!/usr/bin/env bash
# Help, and exit status 2 for wrong usage.
source tests/cli/common.sh

expect 0 'bench synth' kiln --help
expect 0 'kiln ' kiln --version
expect 0 'bench kernels' kiln bench --help
mapfile -t commands < <(kiln --help | grep -oP '^  \K[a-z]+( [a-z]+)?')
((${#commands[@]} > 20)) || fail "the help lists only: ${commands[*]}"
for command in "${commands[@]}"; do
    read -ra words <<<"$command"
    expect 0 "Usage: kiln $command" kiln "${words[@]}" --help
done

expect 2 'Commands:' kiln
expect 2 'params dev' kiln params
expect 2 "unknown command 'seal'" kiln seal
expect 2 "unknown command 'all'" kiln bench all
expect 2 "unknown option '--c2'" kiln check --c2 sealed.json
expect 2 "unexpected argument 'sealed.json'" kiln check sealed.json
expect 2 "unexpected argument 'porep-8m'" kiln circuit porep-2k porep-8m
expect 2 '--c1 needs a value' kiln check --c1
expect 2 'takes no value' kiln circuit porep-2k --json=yes
expect 2 '--c1 FILE' kiln check
expect 2 '--c1 FILE' kiln check --vanilla sealed.json
expect 2 'only once' kiln check --c1 sealed.json --c1 sealed.json
expect 2 '--output is required' kiln prove --c1 sealed.json --params .
expect 2 '--params is required' kiln verify --c1 sealed.json --proof proof
expect 2 'ID is required' kiln circuit
expect 2 "not 'porep-4k'" kiln circuit porep-4k
expect 2 "not 'post'" kiln check --type post --c1 sealed.json
for number in -1 f01000 1e3 '' 18446744073709551616; do
    expect 2 '--miner-id takes a whole number' kiln check --c1 sealed.json --miner-id "$number"
done
expect 2 '32 bytes in hex' kiln check --c1 sealed.json --randomness 00ff
expect 2 'from 1 up' kiln bench synth --c1 sealed.json -i 0
expect 2 'cuda or cpu' kiln prove --backend opencl
for size in 24G GiB -1GiB 0x10 1e9 1.2.3GB 99999999TiB; do
    expect 2 '--vram-limit takes a size' kiln prove --vram-limit "$size"
done
for size in 4096 24GiB '1.5 gb'; do
    expect 2 'is required' kiln prove --vram-limit "$size"
done
expect 2 '--size takes 2KiB, 8MiB' kiln params verify --params . --size 32GB
expect 2 "not 'post'" kiln params verify --params . --type post
expect 2 'belongs to porep-32g' kiln fixture porep-2k --registered-proof 8 -o fixture
expect 2 'no proof type 20' kiln fixture porep-2k --registered-proof 20 -o fixture

# What a user typed stays text: it is no format, and cannot start a line or drive a terminal.
expect 2 "'%s%n?kiln: ?[2J'" kiln $'%s%n\nkiln: \e[2J'
expect 1 'cannot open %s?x' kiln check --c1 $'%s\nx'
