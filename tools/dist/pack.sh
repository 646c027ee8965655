#!/bin/sh
# pack.sh FOLDER: writes a tar file whose bytes do not depend on who makes it, where or when.
exec tar --create --directory="$(dirname "$1")" --format=gnu --sort=name --mtime='2020-01-01 UTC' \
  --owner=0 --group=0 --numeric-owner --mode=u+w,go-w,a+rX,ug-s "$(basename "$1")"
