#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages of the named groups. Does and says nothing when they are all there.
set -euo pipefail

declare -A groups=(
    [build]="gcc make pkg-config libc6-dev libcurl4-openssl-dev libwebsockets-dev libcap-dev libcjson-dev libyaml-dev
             libssl-dev libsqlite3-dev libpq-dev libgmp-dev libzstd-dev uthash-dev libjs-chart.js"
    [demo]="python3 python3-yaml openssl curl util-linux tzdata ca-certificates"
    [browser]="chromium chromium-driver"
    [image]="umoci binutils tzdata ca-certificates"
    [test]="libcmocka-dev python3 python3-pytest python3-pytest-xdist python3-yaml openssl curl util-linux libfaketime
            tzdata git lua5.1"
    [fuzz]="clang libclang-rt-dev llvm tzdata"
    [lint]="clang-format clang-tidy shellcheck mypy python3-typeshed python3-pytest libcmocka-dev"
)

usage() {
    echo "usage: $0 GROUP...    (groups: ${!groups[*]})" >&2
    exit 2
}

# Prints those of its arguments that are not installed.
missing_packages() {
    comm -23 <(printf '%s\n' "$@" | sort -u) <(
        dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null |
            sed -n 's/^installed //p' | sort -u
    )
}

# Ubuntu has Chromium only as a snap. There the dashboard's tests use one on PATH, or say why they are skipped.
browser_is_wanted() {
    ! { command -v chromium && command -v chromedriver; } >/dev/null && ! grep -qsiE '^ID(_LIKE)?=.*ubuntu' /etc/os-release
}

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

(($#)) || usage
wanted=()
for group; do
    [[ ${groups[$group]:-} ]] || usage
    [[ $group != browser ]] || browser_is_wanted || continue
    read -ra packages <<<"${groups[$group]//$'\n'/ }"
    wanted+=("${packages[@]}")
done
((${#wanted[@]})) || exit 0

# Elsewhere the same libraries may well be installed under other names, so the build is left to find out.
if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu, so nothing is installed. You need the equivalents of: ${wanted[*]}" >&2
    exit 0
fi

mapfile -t missing < <(missing_packages "${wanted[@]}")
((${#missing[@]})) || exit 0

if ((EUID != 0)) && ! command -v sudo >/dev/null; then
    echo "Packages are missing and there is no sudo. Run as root: apt-get install ${missing[*]}" >&2
    exit 1
fi

echo "Installing ${missing[*]}" >&2
# One unreachable third-party source fails the update, yet need not fail the install.
as_root apt-get -qq update >&2 || true
as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends "${missing[@]}" >&2
