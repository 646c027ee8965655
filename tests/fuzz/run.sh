#!/bin/sh
# run.sh BUILD SECONDS [FUZZER...]: runs each fuzzer for that much CPU time.
# Corpora, logs and findings stay in BUILD/fuzz.
set -eu
here=$(realpath "$(dirname "$0")")
images=$here/../data/images
mkdir -p "$1/fuzz"
cd "$1/fuzz"
seconds=$2
shift 2
[ $# -gt 0 ] || set -- model safetensors table resume image
mkdir -p image model resume safetensors scans table

cp "$images"/*.*.* "$images"/pages.* "$here"/seeds/* image
printf 'P2 # note\n2 2 1000\n0 1 999 1000\nP4 1 1 x' > image/small

echo '{"model":{"task":"x"},"tensors":[{"name":"a","shape":[2,3],"storage":"int8","offset":0},
  {"name":"b","shape":[4],"storage":"fp16","offset":128},
  {"name":"c","shape":[],"storage":"fp32","offset":192}]}' > model/json
printf '\211RECTO\r\n\1\0\0\0\50\0\0\0--size--%-40s' '{"model":{"task":"x"},"tensors":[]}' > model/file

echo '{"__metadata__":{"format":"pt"},"a":{"dtype":"F16","shape":[2,3],"data_offsets":[0,12]},
  "b":{"dtype":"F32","shape":[],"data_offsets":[12,16]},
  "c":{"dtype":"F64","shape":[1],"data_offsets":[16,24]},
  "d":{"dtype":"BF16","shape":[2],"data_offsets":[24,28]}}' > safetensors/json
printf '\100\0\0\0\0\0\0\0%-64s' '{"a":{"dtype":"F32","shape":[1],"data_offsets":[0,4]}}' > safetensors/file

touch scans/a.png scans/b.tif scans/c
printf 'file;label\r\n"a ""b"".png";U\nc\\d.pdf#page=3;C\nb;simple\n' > table/semicolons
printf 'path,page,label,confidence\n'"'"'=a.png,,U,0.9\nb.tif,2.0,C,0.5\n' > table/records
printf ',book,label,page,file,error\n0,",U,2,b.tif,\n1,",C,,a.png,"\nclass,image\nU,c\n' > table/named
printf '\357\273\277Title\n\na.png\t\\frac{a}{b}, "c"\nc\tx^2\n' > table/formulas
printf 'a.png|U\n\360\237\223\226.png|C\n' | iconv -f UTF-8 -t UTF-16 > table/utf-16

printf '1a.png\tU\nb.tif#page=1\terror: cut\nb.tif#page=2\tU\nc/d.p' > resume/plain
printf '2{"path":"a.png","page":1,"label":"U"}\n{"path":"b.tif","error":"cut"}\n' > resume/json
printf '{"path":"c","error":"denied"}\n\0{\n  "version": "1",\n  "m": "1"\n}\n' >> resume/json
printf '3path,page,label,error\na.png,,"U",\nb.tif,1,,"cut\n"\nb.tif,2,U,\nc/,,,denied\n' > resume/csv
printf '3\357\273\277path,page,note,label,error\ra.png,,,C,\r\r\nb.tif,1.0,x,Y,' > resume/edited

for fuzzer in "$@"; do
  echo "== $fuzzer"
  RECTO_FUZZ=$fuzzer prlimit --cpu="$seconds": ../tests/fuzz_parsers -dict="$here/words.dict" \
    -max_len=4096 -timeout=60 -print_final_stats=1 "$fuzzer" 2> "$fuzzer.log" ||
    { tail -n 60 "$fuzzer.log"; exit 1; }
  grep ' cov: ' "$fuzzer.log" | tail -n 1
  grep '^stat::number' "$fuzzer.log"
done
