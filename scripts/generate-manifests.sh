#!/usr/bin/env bash
# Renders the chart into the files that kustomize reads, under FOLDER (default: manifests).
set -euo pipefail

manifests=$(cd "$(dirname "$0")/../manifests" && pwd)
folder=${1:-$manifests}

# render FILE TEMPLATES [HELM_FLAG...]
render() {
    local file=$folder/$1 flags=("${@:3}") template text
    for template in $2; do flags+=(--show-only "templates/$template.yaml"); done
    text=$(helm template slark-operator "$manifests/chart" --namespace slark-operator "${flags[@]}" \
        2> >(grep -v 'symbolic link' >&2))
    mkdir -p "$(dirname "$file")"
    {
        echo "# Generated from manifests/chart by \`make manifests\`. Do not edit."
        grep -v -e '^# Source: ' -e '^$' <<<"$text"
    } >"$file"
}

render kept/ledger.yaml ledger
render operator.yaml "rbac service deployment"
render standalone/operator.yaml "rbac service deployment" --set slark.enabled=false
