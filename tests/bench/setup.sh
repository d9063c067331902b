#!/bin/sh
# Prints the processor and the versions, as a Markdown list. The arguments are the C compiler's
# command and flags.
echo "- Processor: $(lscpu | sed -n 's/^Model name: *//p' | head -n 1), $(uname -sm)"
echo "- Compiler: $("$1" --version | head -n 1), as \`$*\`"
java --version 2>/dev/null | sed -n '1s/^/- JVM: /p'
dpkg-query -W -f '${Version}\n' libspring-context-java 2>/dev/null | sed -n 's/^./- Spring: &/p'
for library in tbb glib-2.0 libuv; do
    pkg-config --modversion "$library" 2>/dev/null | sed "s/^/- $library: /"
done
