#!/usr/bin/env bash
# man_page.sh KILN: prints kiln(1), whose commands and options are the program's own --help.
set -euo pipefail
kiln=$1

# Turns a command's help into a subsection. One space parts an option from its value.
describe() {
    echo ".SS kiln $*"
    "$kiln" "$@" --help | awk '
        function escaped(text) {
            gsub(/\\/, "\\e", text); gsub(/-/, "\\-", text); sub(/^ +/, "", text); sub(/ +$/, "", text)
            return "\\&" text
        }
        NR == 1 { print "\\fB" escaped(substr($0, 8)) "\\fR"; next }
        /^$/ { new_paragraph = 1; next }
        match($0, /^  (-., |    )--[^ ]+( [^ ]+)?|^  [A-Z]+ /) {
            print ".TP\n\\fB" escaped(substr($0, 1, RLENGTH)) "\\fR"
            $0 = substr($0, RLENGTH + 1)
            new_paragraph = 0
        }
        new_paragraph { print ".PP"; new_paragraph = 0 }
        /[^ ]/ { print escaped($0) }'
}

cat <<END
.TH KILN 1 $(date -u -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}" +%F) "$("$kiln" --version)"
.SH NAME
kiln \\- Groth16 prover for Filecoin
.SH SYNOPSIS
.B kiln
.IR COMMAND " [" OPTIONS ]
.SH COMMANDS
END
"$kiln" --help | grep -oP '^  \K[a-z]+( [a-z]+)?' | while read -ra words; do describe "${words[@]}"; done
cat <<'END'
.SH EXIT STATUS
0 on success, 1 when the work fails or a proof or witness is invalid, 2 on wrong usage.
.SH FILES
.TP
.I /etc/kiln/kiln.toml
The configuration of the systemd unit.
.TP
.I /usr/share/doc/kiln
The manual, and files for HAProxy, Kubernetes, Prometheus and Grafana.
END
