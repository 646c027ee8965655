#!/bin/sh
# In an unpacked source bundle: makes the static program's tar file in build-static/. Nothing is
# installed. The bundle's packages are unpacked into a folder, outside which the build sees nothing.
set -eu
cd "$(dirname "$0")/../.."
[ -f packages/Packages ] || { echo "This is no source bundle; \`make dist\` makes one." >&2; exit 2; }

root=$PWD/build-root
source=/source/$(basename "$PWD")
rm -rf "$root" build-static
mkdir -p "$root$source"
for package in packages/*.deb; do dpkg-deb --extract "$package" "$root"; done
touch "$root/dev/null"
tar --create --exclude='./build*' --exclude='*.deb' . | tar --extract --directory="$root$source"

as_root=
[ "$(id -u)" = 0 ] || as_root=--map-root-user
unshare $as_root --root="$root" --wd="$source" \
  env -i PATH=/usr/bin:/bin CXX=g++ make static JOBS="${JOBS:-$(nproc)}"
mkdir build-static
mv "$root$source"/build-static/recto-* build-static
ls "$PWD"/build-static/*.tar.gz
