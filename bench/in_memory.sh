#!/usr/bin/env bash
# in_memory.sh SIZE COMMAND...: runs the command in a control group limited to SIZE, such as 56G, and
# prints the group's peak. It needs root and cgroup v2.
#
# Cached pages count against whichever group first touched them. So make the parameters under the
# same SIZE, or drop them from the cache first: dd if=FILE iflag=nocache count=0.
set -euo pipefail
[[ -e /sys/fs/cgroup/cgroup.controllers ]] || { echo "this needs cgroup v2" >&2 && exit 1; }
group=/sys/fs/cgroup/kiln-bench-$1
echo +memory >/sys/fs/cgroup/cgroup.subtree_control
mkdir -p "$group"
echo "$1" >"$group/memory.max"
echo $$ >"$group/cgroup.procs"
"${@:2}"
echo "peak host memory, page cache included: $(numfmt --to=iec-i --format=%.1f <"$group/memory.peak")B"
