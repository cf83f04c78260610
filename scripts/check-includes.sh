#!/usr/bin/env bash
# Fails unless includes run one way, in the tree at ROOT (default: this one): between the top folders, between the
# folders within them, and between the operator's modules. A module is x.c with x.h; a private.h is part of all that
# include it. Tests may include anything.
set -euo pipefail
cd "${1:-$(dirname "$0")/..}"

# awk prints "INCLUDER INCLUDED" at each of the three levels, and tsort names the members of any loop.
grep -rn --include='*.[ch]' --exclude='*_test.c' --exclude='*_fuzz.c' --exclude=testing.h '^#include "' pkg operator |
    awk -F '[:"]' -v libraries=" $(echo pkg/*) " '
    function refuse(why) { print $1 ":" $2 ": " why > "/dev/stderr"; failed = 1 }
    function top(path, parts) { split(path, parts, "/"); return parts[1] "/" parts[2] "/**" }
    function folder(path) { sub("[^/]*$", "", path); return path }
    function module(path) { sub("[.][ch]$", "", path); return path }
    {
        header = (index(libraries, " pkg/" substr($4, 1, index($4, "/") - 1) " ") ? "pkg/" : "operator/") $4
        if ($4 !~ /^[a-z]+\/[a-z]/)
            refuse("write \"" $4 "\" as \"folder/file.h\"")
        else if ($1 ~ /^pkg/ && header ~ /^operator/)
            refuse("pkg/ may not include " header)
        else
            print top($1), top(header), folder($1), folder(header)
        if ($1 ~ /^operator/ && header !~ /private[.]h$/)
            print module($1), module(header)
    }
    END { exit failed }' | tsort >/dev/null
