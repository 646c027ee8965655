#!/bin/sh
# Installs those of the named Debian packages that are missing.
set -eu

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt. Install its counterparts of these Debian packages: $*" >&2
  exit 0
fi

missing=
for package in "$@"; do
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
    grep -qx installed || missing="$missing $package"
done
[ -n "$missing" ] || exit 0

echo "Installing$missing" >&2
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
set -- -qq
# A source bundle has the packages with it, and is then apt's only source.
bundled=$(realpath "$(dirname "$0")/..")/packages
if [ -f "$bundled/Packages" ]; then
  state=$(mktemp -d)
  trap '$as_root rm -rf "$state"' EXIT
  mkdir "$state/lists"
  ln -s "$bundled" "$state/packages"
  echo "deb [trusted=yes] file:$state/packages ./" > "$state/sources.list"
  set -- -qq -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::lists="$state/lists" -o APT::Sandbox::User=root
fi
$as_root apt-get "$@" update
# shellcheck disable=SC2086  # a list of words
$as_root env DEBIAN_FRONTEND=noninteractive apt-get "$@" install --no-install-recommends $missing
