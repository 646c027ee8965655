#!/bin/sh
# bundle.sh WORK OUT PACKAGE...: what `make dist` does. It packs the tracked files with the named
# Debian packages and all that those need, and builds the static program from that bundle alone.
set -eu
version=$(sed -n 's/^project(recto VERSION \([^ ]*\).*/\1/p' CMakeLists.txt)
rm -rf "$1"
mkdir -p "$1/apt/lists/partial" "$1/recto-$version/packages/partial" "$2"
work=$(realpath "$1")
out=$(realpath "$2")
tree=$work/recto-$version
shift 2

git ls-files -z > "$work/files"
xargs -0 cp --parents --no-dereference --target-directory="$tree" < "$work/files"

# An apt that knows of no installed package fetches every dependency, and needs no root.
private_apt() {
  apt-get -qq -o Dir::State::status=/dev/null -o Dir::State::lists="$work/apt/lists" \
    -o Dir::Cache="$work/apt" -o Dir::Cache::archives="$tree/packages" \
    -o Debug::NoLocking=true -o APT::Sandbox::User="$(id -un)" "$@"
}
private_apt update
# The first line is what the build and these scripts take for granted in a Debian system.
private_apt install --download-only --no-install-recommends \
  base-files coreutils dash findutils grep gzip make sed tar \
  "$@"
rmdir "$tree/packages/partial"
(cd "$tree/packages" && apt-ftparchive packages . > "$work/index" && apt-sortpkgs "$work/index" > Packages)

bundle=recto-$version-source.tar
tools/dist/pack.sh "$tree" > "$out/$bundle"

"$tree/tools/dist/build-offline.sh"
program=$(basename "$tree"/build-static/recto-*.tar.gz)
cp "$tree/build-static/$program" "$tree/build-static/${program%.tar.gz}/COMPONENTS.tsv" "$out"
# The other pages are inside the tar files, so links to them become their names.
sed -E 's/\[([^]]*)\]\([a-z-]+\.md[^)]*\)/\1/g' docs/archives.md > "$out/README.md"
cd "$out"
sha256sum COMPONENTS.tsv README.md "$bundle" "$program" > SHA256SUMS
echo "$out/SHA256SUMS:"
cat SHA256SUMS
