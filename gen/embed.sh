#!/bin/sh
# Usage: embed.sh ARRAY FILE...
# Prints C that defines ARRAY, declared in base/embedded.h, with the files' contents.
set -eu
array=$1
shift

echo '#include "base/embedded.h"'
index=0
for file; do
    index=$((index + 1))
    bytes=$(od -An -v -tu1 "$file")
    echo "static const unsigned char file${index}[] = {"
    printf '%s\n' "$bytes" | sed 's/[0-9][0-9]*/&,/g'
    echo '};'
done

echo "const struct embedded_file ${array}[] = {"
index=0
for file; do
    index=$((index + 1))
    echo "    {\"${file##*/}\", file$index, sizeof file$index},"
done
echo '    {NULL, NULL, 0}};'
