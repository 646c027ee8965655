#!/bin/sh
# run.sh BUILD SECONDS: runs each fuzzer for that long. Corpora and findings stay in BUILD/fuzz.
set -eu
images=$(realpath "$(dirname "$0")/../data/images")
mkdir -p "$1/fuzz"
cd "$1/fuzz"
mkdir -p image model resume safetensors table

cp "$images"/*.p[bgp]m "$images"/*.run-length.* "$images"/*.orientation-8.* image
echo '{"model":{"task":"x"},"tensors":[{"name":"a","shape":[2,3],"storage":"int8","offset":0},
  {"name":"b","shape":[4],"storage":"fp16","offset":128}]}' > model/seed
echo '{"path":"a.png","error":"cut"}' > resume/json
printf 'path,page,label,error\na.png,,"U\n",\n' > resume/csv
echo '{"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]}}' > safetensors/seed
printf 'file;label\r\n"a ""b"".png";U\nc\\d.pdf#page=3;C\n' > table/seed

for parser in image model resume safetensors table; do
  echo "== $parser"
  RECTO_FUZZ=$parser ../tests/fuzz_parsers -max_total_time="$2" -max_len=4096 -verbosity=0 \
    -print_final_stats=1 "$parser"
done
