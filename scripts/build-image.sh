#!/usr/bin/env bash
# Packs the binary into an OCI archive whose one image is tagged VERSION. Needs no root, daemon or registry.
set -euo pipefail

if (($# != 3)); then
    echo "usage: $0 BINARY VERSION ARCHIVE" >&2
    exit 2
fi
binary=$1 version=$2 archive=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
image=$scratch/layout:$version

"$(dirname "$0")/image-root.sh" "$binary" "$scratch/root"
tar --create --file "$scratch/layer.tar" --directory "$scratch/root" --sort=name --owner=0 --group=0 --numeric-owner .

umoci init --layout "$scratch/layout"
umoci new --image "$image"
umoci raw add-layer --image "$image" "$scratch/layer.tar"
# The Dockerfile says the same. Without the tunable, each idle thread would keep what its TLS handshakes have freed.
umoci config --image "$image" --config.user 65532:65532 \
    --config.env PATH=/usr/bin --config.env GLIBC_TUNABLES=glibc.malloc.tcache_max=128 \
    --config.workingdir /var/lib/slark-operator --config.exposedports 8080/tcp \
    --config.entrypoint /usr/bin/slark-operator --config.cmd run --config.cmd --listen=:8080
umoci gc --layout "$scratch/layout"
tar --create --file "$archive" --directory "$scratch/layout" --owner=0 --group=0 oci-layout index.json blobs
