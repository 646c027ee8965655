#!/bin/sh
# pack-static.sh BUILD: packs a static build's program with its models, its documentation and the
# licences of all that is linked into it, as BUILD/recto-VERSION-static-ARCHITECTURE.tar.gz.
set -eu
export LC_ALL=C
components=tools/dist/components.tsv
version=$("$1/recto" --version | cut -d ' ' -f 2)
tree=$1/recto-$version-static-$(uname -m)

for library in $(sed -n 's|^/[^ ]*/lib\([^/]*\)\.a(.*|\1|p' "$1/recto.map" | sed 's/-2\.[0-9]*$//' | sort -u); do
  cut -f 4 "$components" | tr ' ' '\n' | grep -qxF "$library" ||
    { echo "lib$library is linked, but $components does not list it" >&2; exit 1; }
done

rm -rf "$tree"
mkdir -p "$tree/bin" "$tree/share" "$tree/licences"
strip -o "$tree/bin/recto" "$1/recto"
cp -r models/weights "$tree/share/recto"
cp -r CHANGELOG.md LICENSE README.md docs samples "$tree"
# Debian's copyright files refer to these.
cp /usr/share/common-licenses/Apache-2.0 /usr/share/common-licenses/*GPL-[23]* "$tree/licences"

# Nothing is installed where a bundle builds on its own, so its index has the versions.
index=/var/lib/dpkg/status
[ -f "$index" ] || index=packages/Packages
{
  printf 'component\tversion\tlicence\tDebian package\nrecto and its models\t%s\tApache-2.0\t\n' "$version"
  sed 1d "$components" | while IFS='	' read -r name licence package _; do
    cp "/usr/share/doc/$package/copyright" "$tree/licences/$package.txt"
    release=$(sed -n "/^Package: $package\$/,/^\$/s/^Version: //p" "$index" | head -n 1)
    printf '%s\t%s\t%s\t%s\n' "$name" "${release:?$package is not in $index}" "$licence" "$package"
  done
} > "$tree/COMPONENTS.tsv"

(cd "$tree" && find ./* -type f -print0 | sort -z | xargs -0 sha256sum) > "$1/SHA256SUMS"
mv "$1/SHA256SUMS" "$tree"
tools/dist/pack.sh "$tree" > "$tree.tar"
gzip --force --no-name "$tree.tar"
