#!/usr/bin/env bash
# Unpacks Debian's or Ubuntu's PostgreSQL into .tools/postgresql, unless the system has one. Needs no root.
# Installing the packages would start a system service.
set -euo pipefail

target=$(cd "$(dirname "$0")/.." && pwd)/.tools/postgresql

for root in "" "$target"; do
    compgen -G "$root/usr/lib/postgresql/*/bin/initdb" >/dev/null && exit 0
done
if ! command -v apt-get >/dev/null; then
    echo "$0: only on Debian or Ubuntu can PostgreSQL be fetched" >&2
    exit 1
fi

echo "Unpacking PostgreSQL into $target" >&2
mkdir -p "${target%/*}"
scratch=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$scratch/lists/partial" "$scratch/cache"
cd "$scratch"

# The system's package lists may be absent or old, and only root can refresh them, so these are our own.
private=(-o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" -o APT::Sandbox::User="$(id -un)"
    -o Acquire::Languages=none)

# depends PACKAGE PATTERN: those of its dependencies that match.
depends() {
    apt-cache "${private[@]}" depends "$1" | awk -v pattern="$2" '$1 == "Depends:" && $2 ~ pattern { print $2 }'
}

apt-get -qq "${private[@]}" update >&2 || true
server=$(depends postgresql '^postgresql-[0-9]+$')
packages=("$server" "${server/-/-client-}")
# LLVM is large, and only compiles queries, which the ledger turns off.
for library in $(depends "${packages[0]}" '^lib' | grep -v llvm) $(depends "${packages[1]}" '^lib'); do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$library" 2>/dev/null) == installed* ]] ||
        packages+=("$library")
done
apt-get -qq "${private[@]}" download "${packages[@]}" >&2
for package in ./*.deb; do
    dpkg-deb --extract "$package" unpacked
done
rm -rf unpacked/usr/lib/postgresql/*/lib/bitcode unpacked/usr/share/locale "$target"
mv unpacked "$target"
