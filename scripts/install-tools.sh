#!/usr/bin/env bash
# Puts the named programs into .tools/bin, unless they are on PATH already. Starts no service.
#
#   servers   etcd, prometheus and promtool, unpacked from Debian's packages; kube-apiserver, kube-controller-manager
#             and kubectl from conda-forge or, without micromamba, mamba or conda, from Kubernetes' own release
#   victoria  victoria-metrics, unpacked from Debian's package
#   postgres  unpacked from Debian's packages into .tools/postgresql, unless the system has one
#   pgbouncer unpacked from Debian's package into .tools/pgbouncer, with the libraries that the system lacks
#   alerts    prometheus-alertmanager, unpacked from Debian's package. Only this needs root, to copy two templates
#   sign-in   oauth2-proxy from conda-forge or, without micromamba, mamba or conda, from its own release
#   axe       axe-core, the accessibility checker, from npm into .tools/axe. Without npm, its test is skipped
#   ruff      from conda-forge
#   helm      from conda-forge or, without micromamba, mamba or conda, from Helm's own release
#
# KUBERNETES_RELEASE_URL names a mirror of the release.
set -euo pipefail

kubernetes_version=1.34.3
kubernetes_release_url=${KUBERNETES_RELEASE_URL:-https://dl.k8s.io/release}
helm_version=4.2.0
oauth2_proxy_version=7.15.1
ruff_version=0.16
axe_version=4.14.1
axe_sha256=e6b0ce02b84d892e2e33e403485e7f3d6c29e2be6df65daf44d89ba564139745

tools=$(cd "$(dirname "$0")/.." && pwd)/.tools
PATH=$tools/bin:$PATH

usage() {
    echo "usage: $0 NAME...    (names: servers victoria postgres pgbouncer alerts sign-in axe ruff helm)" >&2
    exit 2
}

die() {
    echo "$0: $*" >&2
    exit 1
}

have() {
    local program
    for program; do
        command -v "$program" >/dev/null || return 1
    done
}

# link FOLDER PROGRAM...: offers programs of .tools/FOLDER in .tools/bin, without hiding any that PATH has.
link() {
    local folder=$1 program
    for program in "${@:2}"; do
        [[ -x $tools/$folder/$program ]] || die "$program is not in $tools/$folder"
        have "$program" || ln -sfn "../$folder/$program" "$tools/bin/$program"
    done
}

# The system's package lists may be absent or old, and only root can refresh them, so these are our own.
private_apt() {
    "$1" -o Dir::State::Lists="$scratch/lists" -o Dir::Cache="$scratch/cache" \
        -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none "${@:2}"
}

# prepare_apt PROGRAM
prepare_apt() {
    have apt-get dpkg-deb || die "$1 is not on PATH, and only on Debian or Ubuntu can it be fetched"
    echo "Unpacking $1 into $tools" >&2
    if [[ ! -d $scratch/lists ]]; then
        mkdir -p "$scratch/lists/partial" "$scratch/cache"
        private_apt apt-get -qq update >&2 || true
    fi
}

# from_debian PROGRAM PACKAGE...: unpacks the first package that exists. Installing it would start a system service.
from_debian() {
    local program=$1 package
    have "$program" && return
    prepare_apt "$program"
    for package in "${@:2}"; do
        if (cd "$scratch" && private_apt apt-get -qq download "$package" >"$scratch/errors" 2>&1); then
            dpkg-deb --extract "$scratch/$package"_*.deb "$tools/debian"
            link debian/usr/bin "$program"
            return
        fi
    done
    die "cannot download $program: $(<"$scratch/errors")"
}

# dependencies PACKAGE PATTERN: those that match.
dependencies() {
    private_apt apt-cache depends "$1" | awk -v pattern="$2" '$1 == "Depends:" && $2 ~ pattern { print $2 }'
}

# unpack_with_libraries FOLDER PACKAGE...: makes .tools/FOLDER hold them, and those of their libraries that the system
# lacks. LLVM is left out: it is large, and only compiles PostgreSQL's queries, which the ledger turns off.
unpack_with_libraries() {
    local packages=("${@:2}") package library
    for package in "${@:2}"; do
        for library in $(dependencies "$package" '^lib' | grep -v llvm); do
            [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$library" 2>/dev/null) == installed* ]] ||
                packages+=("$library")
        done
    done
    (cd "$scratch" && private_apt apt-get -qq download "${packages[@]}" >&2) || die "cannot download ${packages[*]}"
    for package in "${packages[@]}"; do
        dpkg-deb --extract "$scratch/$package"_*.deb "$scratch/unpacked"
    done
    rm -rf "${tools:?}/$1"
    mv "$scratch/unpacked" "$tools/$1"
}

find_conda() {
    command -v micromamba || command -v mamba || command -v conda
}

# from_conda FOLDER SPEC...: makes .tools/FOLDER a conda environment that holds the packages.
from_conda() {
    echo "Installing ${*:2} from conda-forge into $tools" >&2
    rm -rf "${tools:?}/$1"
    "$(find_conda)" create --quiet --yes --prefix "$tools/$1" --override-channels --channel conda-forge "${@:2}" >&2
}

architecture() {
    case $(uname -m) in
    x86_64) echo amd64 ;;
    aarch64) echo arm64 ;;
    *) uname -m ;;
    esac
}

# download URL FILE [SUFFIX]: holds the file to the checksum at URL with SUFFIX, by default .sha256.
download() {
    local checksum
    echo "Downloading $1" >&2
    checksum=$(curl --fail --silent --show-error --location "$1${3:-.sha256}")
    curl --fail --silent --show-error --location --output "$2" "$1"
    sha256sum --check --status <<<"${checksum%% *}  $2" || die "$1 does not match its checksum"
}

from_kubernetes_release() {
    local program=$1
    have "$program" && return
    download "$kubernetes_release_url/v$kubernetes_version/bin/linux/$(architecture)/$program" "$scratch/$program"
    install "$scratch/$program" "$tools/bin/$program"
}

install_kubernetes() {
    local programs=(kube-apiserver kube-controller-manager kubectl) minor=${kubernetes_version%.*} program
    have "${programs[@]}" && return
    if find_conda >/dev/null; then
        from_conda kubernetes "kubernetes-server=$minor" "kubernetes-client=$minor"
        link kubernetes/bin "${programs[@]}"
    else
        for program in "${programs[@]}"; do from_kubernetes_release "$program"; done
    fi
}

install_servers() {
    from_debian etcd etcd-server
    from_debian prometheus prometheus
    from_debian promtool promtool prometheus # Debian 12 ships it with the server
    install_kubernetes
}

install_postgresql() {
    local root server
    for root in "" "$tools/postgresql"; do
        compgen -G "$root/usr/lib/postgresql/*/bin/initdb" >/dev/null && return
    done
    prepare_apt PostgreSQL
    server=$(dependencies postgresql '^postgresql-[0-9]+$')
    unpack_with_libraries postgresql "$server" "${server/-/-client-}"
}

install_pgbouncer() {
    have pgbouncer && return
    prepare_apt pgbouncer
    unpack_with_libraries pgbouncer pgbouncer
    link pgbouncer/usr/sbin pgbouncer
}

# Debian's build does not start without its templates, and has no flag to say where they are.
install_alertmanager() {
    local templates=/usr/share/prometheus/alertmanager as_root=()
    from_debian prometheus-alertmanager prometheus-alertmanager
    [[ -d $tools/debian$templates && ! -f $templates/default.tmpl ]] || return 0
    echo "Copying Alertmanager's templates to $templates" >&2
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" install -D --mode 644 --target-directory "$templates" "$tools/debian$templates"/*.tmpl ||
        die "as root, copy $tools/debian$templates/*.tmpl to $templates"
}

install_oauth2_proxy() {
    have oauth2-proxy && return
    if find_conda >/dev/null; then
        from_conda oauth2-proxy "oauth2-proxy=${oauth2_proxy_version%.*}"
        link oauth2-proxy/bin oauth2-proxy
    else
        local version=v$oauth2_proxy_version releases=https://github.com/oauth2-proxy/oauth2-proxy/releases/download
        download "$releases/$version/oauth2-proxy-$version.linux-$(architecture).tar.gz" "$scratch/proxy.tar.gz" \
            -sha256sum.txt
        tar --extract --file "$scratch/proxy.tar.gz" --directory "$tools/bin" --strip-components 1 \
            --wildcards '*/oauth2-proxy'
    fi
}

install_axe() {
    grep -qs "axe v$axe_version" "$tools/axe/axe.min.js" && return
    have npm || { echo "npm is not on PATH, so axe-core is not installed" >&2 && return; }
    echo "Installing axe-core from npm into $tools" >&2
    (cd "$scratch" && npm pack --silent "axe-core@$axe_version" >/dev/null) || die "cannot download axe-core"
    local archive=$scratch/axe-core-$axe_version.tgz
    sha256sum --check --status <<<"$axe_sha256  $archive" || die "axe-core does not match its checksum"
    mkdir -p "$tools/axe"
    tar --extract --file "$archive" --directory "$tools/axe" --strip-components 1 package/{axe.min.js,LICENSE}
}

install_ruff() {
    have ruff && return
    find_conda >/dev/null || die "ruff is not on PATH: install it, or micromamba, mamba or conda to fetch it with"
    from_conda ruff "ruff=$ruff_version"
    link ruff/bin ruff
}

install_helm() {
    have helm && return
    if find_conda >/dev/null; then
        from_conda helm "kubernetes-helm=${helm_version%.*}"
        link helm/bin helm
    else
        download "https://get.helm.sh/helm-v$helm_version-linux-$(architecture).tar.gz" "$scratch/helm.tar.gz"
        tar --extract --file "$scratch/helm.tar.gz" --directory "$tools/bin" --strip-components 1 --wildcards '*/helm'
    fi
}

(($#)) || usage
mkdir -p "$tools/bin"
# Under `make -j` two runs may want the same program.
exec {lock}>"$tools/lock"
flock "$lock"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

for name; do
    case $name in
    servers) install_servers ;;
    victoria) from_debian victoria-metrics victoria-metrics ;;
    postgres) install_postgresql ;;
    pgbouncer) install_pgbouncer ;;
    alerts) install_alertmanager ;;
    sign-in) install_oauth2_proxy ;;
    axe) install_axe ;;
    ruff) install_ruff ;;
    helm) install_helm ;;
    *) usage ;;
    esac
done
