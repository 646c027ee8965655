#!/bin/sh
# dist.sh DIST WORK: checks what `make dist` left in DIST, as docs/archives.md tells an operator to.
# Run it from the top of the checkout.
set -eu
dist=$(realpath "$1")
images=$PWD/tests/data/images
rm -rf "$2/check"
mkdir -p "$2/check/again"
cd "$2/check"
(cd "$dist" && sha256sum --check SHA256SUMS)
bundle=$(grep -o 'recto-.*-source.tar$' "$dist/SHA256SUMS")
program=$(grep -o 'recto-.*-static-.*' "$dist/SHA256SUMS")

as_root=
[ "$(id -u)" = 0 ] || as_root=--map-root-user

echo "== The static program, in a folder that it cannot see out of"
tar --extract --file "$dist/$program" --strip-components=1 --one-top-level=alone
(cd alone && sha256sum --check --quiet SHA256SUMS)
mkdir alone/proc alone/images
cp "$images"/colour.* "$images"/*.jpg "$images"/grey.png alone/images
printf 'images/grey.png\tsimple\n' | iconv -f UTF-8 -t UTF-16 > alone/labels.tsv
alone() {
  unshare $as_root --net --pid --fork --mount-proc --root=alone /bin/recto "$@"
}
alone selftest
alone layout images --precision int8 > labels
alone eval layout labels.tsv > scores

echo "== The same bytes from the bundle, in another folder at a later time, with no network"
tar --extract --file "$dist/$bundle" --strip-components=1 --directory=again
unshare $as_root --net again/tools/dist/build-offline.sh
cmp "$dist/$program" "again/build-static/$program"
echo "the same bytes: $program"
