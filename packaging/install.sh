#!/bin/sh
# Installs a release archive of forge, once it matches the checksum that lies beside it.
# Usage: install.sh ARCHIVE [PREFIX], where ARCHIVE is a file or a URL, and PREFIX is ~/.local by default.
set -eu

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

[ $# -eq 1 ] || [ $# -eq 2 ] || fail "usage: install.sh ARCHIVE [PREFIX]"
prefix=${2:-$HOME/.local}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fetch() {
    case $1 in
    *://*) curl --fail --silent --show-error --location --output "$2" "$1" ;;
    *) cp -- "$1" "$2" ;;
    esac || fail "cannot get $1"
}

fetch "$1" "$work/archive"
fetch "$1.sha256" "$work/checksum"
[ "$(sha256sum <"$work/archive" | cut -d ' ' -f 1)" = "$(cut -d ' ' -f 1 "$work/checksum")" ] ||
    fail "$1 does not match its checksum, so nothing was installed"
mkdir "$work/tree"
tar -xzf "$work/archive" -C "$work/tree" --strip-components=1 --no-same-owner

# File by file, since any folder under the prefix may be a link. An older forge may be running, so its files are
# replaced and not written over.
mkdir -p "$prefix/bin"
prefix=$(cd "$prefix" && pwd)
# The binary finds Z3 from where it really is, so it lies beside Z3.
mv "$work/tree/bin/forge" "$work/tree/lib/forge/forge"
(cd "$work/tree" && find . -type f) | while IFS= read -r file; do
    mkdir -p "$prefix/${file%/*}"
    cp --remove-destination "$work/tree/$file" "$prefix/$file"
done
ln -sf "$prefix/lib/forge/forge" "$prefix/bin/forge"
version=$("$prefix/bin/forge" --version) || fail "it is in $prefix, but does not run on this machine"
echo "installed $version in $prefix"
case :$PATH: in
*:"$prefix/bin":*) ;;
*) echo "add $prefix/bin to PATH" ;;
esac
