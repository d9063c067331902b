#!/bin/sh
# fetch.sh FOLDER: unpacks the sources of CUnit there, and Debian's inih, json-c and SQLite for other processors.
set -eu
. "$(dirname "$0")/apt.sh"
ARCHITECTURES=arm64,armhf,i386
rm -rf "$1"
mkdir -p "$1/cunit" "$1/include/CUnit"
cd "$1"

source_of libinih-dev "deb [arch=$ARCHITECTURES]" | grep -m1 . >sources.list
source_of libcunit1-dev deb-src | grep -m1 . >>sources.list
apt_here update
apt_here download libinih-dev:arm64 libinih-dev:armhf libinih-dev:i386 libjson-c-dev:i386 \
    libjson-c5:i386 libsqlite3-dev:i386 libsqlite3-0:i386
apt_here source --download-only --only-source cunit
for package in ./*.deb; do
    dpkg-deb --extract "$package" .
done
tar -xf cunit_*.orig.tar.gz -C cunit --strip-components=1

cp -r usr/include/ini.h usr/include/sqlite3.h usr/include/json-c include
cp cunit/CUnit/Headers/*.h include/CUnit
sed 's/@VERSION@-@RELEASE@/2.1/' cunit/CUnit/Headers/CUnit.h.in >include/CUnit/CUnit.h
rm -rf lists ./*.bin
