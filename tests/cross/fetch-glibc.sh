#!/bin/sh
# fetch-glibc.sh FOLDER: unpacks Debian 13's C library there, and links FOLDER/lib to its libraries
# and FOLDER/loader to its dynamic loader.
set -eu
. "$(dirname "$0")/apt.sh"
ARCHITECTURES=$(dpkg --print-architecture)
rm -rf "$1"
mkdir -p "$1"
cd "$1"

# A suite with a hyphen is one of updates, which may be in another archive.
source_of libc6 deb | awk '$3 !~ /-/ { print $1, $2, "trixie main"; exit }' >sources.list
apt_here update && apt_here download libc6 libc6-dev || {
    echo "Cannot get Debian 13's libc6 from the archive that has this system's." >&2
    exit 1
}
for package in ./*.deb; do
    dpkg-deb --extract "$package" .
done
ln -s "$(dirname usr/lib/*/libc.so.6)" lib
ln -s lib/ld-linux*.so.* loader
rm -rf lists ./*.bin ./*.deb
