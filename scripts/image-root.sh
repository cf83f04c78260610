#!/usr/bin/env bash
# Fills FOLDER with the image's files: the binary, this system's copies of its libraries, CA certificates and time zones.
set -euo pipefail

if (($# != 2)); then
    echo "usage: $0 BINARY FOLDER" >&2
    exit 2
fi
binary=$1 root=$2
umask 022

# Leaves the package's licence, and its version where vulnerability scanners look for it.
credit() {
    local package
    package=$(dpkg-query --search "$1" 2>/dev/null | awk -F '[:,]' '!/^diversion/ && !seen++ { print $1 }') || return 0
    dpkg-query --status "$package:$(dpkg --print-architecture)" 2>/dev/null >"$root/var/lib/dpkg/status.d/$package" ||
        dpkg-query --status "$package" >"$root/var/lib/dpkg/status.d/$package"
    if [[ -f /usr/share/doc/$package/copyright ]]; then
        install -D -m 644 {,"$root"}"/usr/share/doc/$package/copyright"
    fi
}

mkdir -p "$root"/{etc,usr/share,var/lib/dpkg/status.d}
install -d -m 1777 "$root/tmp" "$root/var/lib/slark-operator"
install -D --strip "$binary" "$root/usr/bin/slark-operator"

libraries=$(ldd "$binary")
if grep 'not found' <<<"$libraries" >&2; then exit 1; fi
while read -r library; do
    install -D "$library" "$root$library"
    credit "*/$(basename "$library")"
done < <(grep -o '/[^ ]*' <<<"$libraries")
# It is part of the binary.
credit /usr/share/javascript/chart.js/chart.min.js

install -D -m 644 {,"$root"}/etc/ssl/certs/ca-certificates.crt
credit /usr/sbin/update-ca-certificates
# Where OpenSSL looks by default, as libpq has it do.
mkdir -p "$root/usr/lib/ssl"
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

cp -R /usr/share/zoneinfo "$root/usr/share/"
rm -rf "$root"/usr/share/zoneinfo/{right,posix,localtime}
credit /usr/share/zoneinfo/UTC

install -m 644 {,"$root"}/etc/os-release
echo 'nonroot:x:65532:65532::/nonexistent:/sbin/nologin' >"$root/etc/passwd"
echo 'nonroot:x:65532:' >"$root/etc/group"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
