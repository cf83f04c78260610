#!/usr/bin/env bash
# Runs one libFuzzer program from the inputs in the folder SEEDS. What it finds goes to PROGRAM.out/.
# With no time given it starts afresh and tries the same inputs each time, so that CI does not fail by chance.
set -euo pipefail

if (($# < 2 || $# > 3)); then
    echo "usage: $0 PROGRAM SEEDS [SECONDS]" >&2
    exit 2
fi
program=$1
out=$program.out
seeds=$2
words=$(dirname "$0")/fuzz.dict

if [[ ${3:-} ]]; then
    corpus=$out/corpus
    extent=(-max_total_time="$3")
else
    corpus=$out/short
    extent=(-runs=10000 -seed=1 -reload=0)
    rm -rf "$corpus"
fi
mkdir -p "$corpus"

if UBSAN_OPTIONS=print_stacktrace=1 "$program" "${extent[@]}" -max_len=4096 -timeout=20 -dict="$words" \
    -artifact_prefix="$out/" "$corpus" "$seeds" >"$out/log" 2>&1; then
    echo "$program: $(tail -n 1 "$out/log")"
else
    grep -vE '^#[0-9]+\s' "$out/log" >&2
    echo "$program failed. To see it again, run it with the file that is named above." >&2
    exit 1
fi
