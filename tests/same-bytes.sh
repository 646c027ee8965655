#!/bin/sh
# same-bytes.sh PROGRAM OTHER...: the command OTHER..., a recto on some other machine, passes its
# self-test and prints what PROGRAM prints. Run it from the top of the checkout.
set -eu
program=$1
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$@" selftest

# Every activation and the whole beam search of a model that is small enough to emulate.
hvt=tests/data/reference/hvt
"$program" import $hvt/checkpoint.safetensors --from doc2tex --config $hvt/config.json \
  --vocab $hvt/vocab.txt -o "$work/hvt.recto"
results() {
  folder=$work/$1
  shift
  "$@" trace $hvt/case1/image.png --model "$work/hvt.recto" --raw --steps 24 -o "$folder"
  "$@" formula samples/formulas --model "$work/hvt.recto" --max-tokens 12 --json > "$folder/records"
}
results here "$program"
results there "$@"
diff --recursive "$work/here" "$work/there"
echo "the same bytes from $*"
