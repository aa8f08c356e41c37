# shellcheck shell=bash
# eventually COMMAND...: waits until it succeeds, or else calls the script's `fail`. The script may
# set $patience, in seconds.
eventually() {
    local deadline=$((SECONDS + ${patience:-120}))
    until "$@"; do
        ((SECONDS < deadline)) || fail "this never came true: $*"
        sleep 0.02
    done
}
