#!/bin/sh
# fetch.sh FOLDER: unpacks inih for arm64 and the sources of CUnit there.
set -eu
. "$(dirname "$0")/apt.sh"
ARCHITECTURE=arm64
rm -rf "$1"
mkdir -p "$1/cunit" "$1/include/CUnit"
cd "$1"

source_of libinih-dev 'deb [arch=arm64]' | grep -m1 . >sources.list
source_of libcunit1-dev deb-src | grep -m1 . >>sources.list
apt_here update
apt_here download libinih-dev:arm64
apt_here source --download-only --only-source cunit
dpkg-deb --extract libinih-dev_*.deb inih
tar -xf cunit_*.orig.tar.gz -C cunit --strip-components=1

cp inih/usr/include/ini.h include
cp cunit/CUnit/Headers/*.h include/CUnit
sed 's/@VERSION@-@RELEASE@/2.1/' cunit/CUnit/Headers/CUnit.h.in >include/CUnit/CUnit.h
rm -rf lists ./*.bin
