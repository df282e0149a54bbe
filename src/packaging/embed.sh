#!/bin/sh
# usage: embed.sh FILE...    Prints the C source of embedded_files (see embedded.h).
set -eu

echo '#include "base/embedded.h"'
number=0
for file; do
	number=$((number + 1))
	echo "static const unsigned char file${number}[] = {"
	od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
	echo '0};'
done

echo 'const struct embedded_file embedded_files[] = {'
number=0
for file; do
	number=$((number + 1))
	echo "{\"$file\", (const char *)file$number, sizeof file$number - 1},"
done
echo '{0}};'
