#!/usr/bin/env bash
# Fails unless the includes between source folders run one way, in the tree at ROOT (default: this one).
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# awk prints "FOLDER INCLUDED_FOLDER" for each include of ours, and tsort names the folders of any loop.
grep -rn --include='*.[ch]' '^#include "' pkg operator | awk -F '[:"]' -v libraries=" $(echo pkg/*) " '
    function refuse(why) { print $1 ":" $2 ": " why > "/dev/stderr"; failed = 1 }
    {
        split($1, file, "/")
        split($4, header, "/")
        root = index(libraries, " pkg/" header[1] " ") ? "pkg" : "operator"
        if ($4 !~ /^[a-z]+\/[a-z]/)
            refuse("write \"" $4 "\" as \"folder/file.h\"")
        else if (file[1] == "pkg" && root == "operator")
            refuse("pkg/ may not include operator/" $4)
        else
            print file[1] "/" file[2], root "/" header[1]
    }
    END { exit failed }' | tsort >/dev/null
