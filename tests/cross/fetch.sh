#!/bin/sh
# fetch.sh FOLDER: unpacks inih for arm64 and the sources of CUnit there, from the Debian archive
# that this system has them from. apt keeps its lists in FOLDER, so this needs no privileges and
# adds no architecture to the system.
set -eu
rm -rf "$1"
mkdir -p "$1/lists/partial" "$1/cunit" "$1/include/CUnit"
cd "$1"

# source_of PACKAGE TYPE. A line of madison's ends: | URI SUITE/COMPONENT ARCHITECTURE Packages
source_of() {
    apt-cache madison "$1" |
        sed -n "s#.*| *\([^ ]*\) \([^ ]*\)/\([^ /]*\) [^ ]* Packages\$#$2 \1 \2 \3#p" | grep -m1 . || {
        echo "apt does not know where $1 comes from. Run apt-get update." >&2
        exit 1
    }
}
source_of libinih-dev 'deb [arch=arm64]' >sources.list
source_of libcunit1-dev deb-src >>sources.list

apt_here() {
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" \
        -o APT::Architectures::=arm64 -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}
apt_here update
apt_here download libinih-dev:arm64
apt_here source --download-only --only-source cunit
dpkg-deb --extract libinih-dev_*.deb inih
tar -xf cunit_*.orig.tar.gz -C cunit --strip-components=1

cp inih/usr/include/ini.h include
cp cunit/CUnit/Headers/*.h include/CUnit
sed 's/@VERSION@-@RELEASE@/2.1/' cunit/CUnit/Headers/CUnit.h.in >include/CUnit/CUnit.h
rm -rf lists ./*.bin
