#!/usr/bin/env bash
# Puts the newest Prometheus, VictoriaMetrics and SQLite into .tools/newest, unless they are there. Needs no root.
#
#   bin/  prometheus, promtool and victoria-metrics, unpacked from Debian's unstable suite, for PATH
#   lib/  libsqlite3.so.0 from conda-forge, and no other library, for LD_LIBRARY_PATH
#
# Remove the folder to fetch newer ones.
set -euo pipefail

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
newest=$tools/newest

die() {
    echo "$0: $*" >&2
    exit 1
}

# The mirror from which this system takes Debian itself, as its sources name it.
debian_mirror() {
    mkdir -p "$scratch/system/partial"
    apt-get -qq "${private[@]}" -o Dir::State::Lists="$scratch/system" update >&2 || true
    # shellcheck disable=SC2016 # apt expands it
    apt-get "${private[@]}" -o Dir::State::Lists="$scratch/system" indextargets --format '$(REPO_URI)' 'Label: Debian' |
        sed -n 1p
}

install_stores() {
    [[ -x $newest/bin/prometheus && -x $newest/bin/victoria-metrics ]] && return
    local keyring=/usr/share/keyrings/debian-archive-keyring.gpg mirror package
    [[ -f $keyring ]] ||
        die "only on Debian can they be fetched: put prometheus, promtool and victoria-metrics in $newest/bin"
    echo "Unpacking Prometheus and VictoriaMetrics from Debian's unstable suite into $newest" >&2
    mirror=$(debian_mirror)
    [[ $mirror ]] || die "none of apt's sources is a mirror of Debian that answers"

    mkdir -p "$scratch/unstable/partial" "$scratch/none"
    echo "deb [signed-by=$keyring] $mirror unstable main" >"$scratch/unstable.list"
    local unstable=("${private[@]}" -o Dir::State::Lists="$scratch/unstable"
        -o Dir::Etc::SourceList="$scratch/unstable.list" -o Dir::Etc::SourceParts="$scratch/none")
    apt-get -qq "${unstable[@]}" --error-on=any update >&2
    (cd "$scratch" && apt-get -qq "${unstable[@]}" download {prometheus,promtool,victoria-metrics}/unstable >&2)
    for package in "$scratch"/*.deb; do
        dpkg-deb --extract "$package" "$scratch/unpacked"
    done
    "$scratch/unpacked/usr/bin/prometheus" --version >/dev/null || die "that Prometheus does not run on this system"
    install "$scratch"/unpacked/usr/bin/{promtool,prometheus,victoria-metrics} "$newest/bin"
}

install_sqlite() {
    [[ -f $newest/lib/libsqlite3.so.0 ]] && return
    local conda
    conda=$(command -v micromamba || command -v mamba || command -v conda) ||
        die "fetching SQLite needs micromamba, mamba or conda: install one, or put libsqlite3.so.0 in $newest/lib"
    echo "Unpacking SQLite from conda-forge into $newest" >&2
    "$conda" create --quiet --yes --prefix "$scratch/conda" --override-channels --channel conda-forge libsqlite >&2
    install "$scratch/conda/lib/libsqlite3.so.0" "$newest/lib"
}

mkdir -p "$newest"/{bin,lib}
exec {lock}>"$newest/lock"
flock "$lock"
scratch=$(mktemp -d "$newest/scratch.XXXXXX")
trap 'rm -rf "$scratch"' EXIT
# The system's package lists may be absent or old, and must never learn of the unstable suite, so these are our own.
mkdir "$scratch/cache"
private=(-o Dir::Cache="$scratch/cache" -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none)

install_stores
install_sqlite
