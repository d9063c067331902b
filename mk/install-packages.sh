#!/bin/sh
# Installs those of the named Debian packages that are missing. Elsewhere, names them.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*"
    exit 0
fi

missing=
for package; do
    case $(dpkg-query --show --showformat=' ${db:Status-Status} ' "$package" 2>/dev/null) in
    *' installed '*) ;;
    *) missing="$missing $package" ;;
    esac
done
[ -n "$missing" ] || exit 0

sudo=
if [ "$(id -u)" != 0 ]; then
    sudo=sudo
    if ! command -v sudo >/dev/null; then
        echo "There is no sudo. As root, run: apt-get install$missing" >&2
        exit 1
    fi
fi

echo "Installing$missing"
$sudo apt-get -qq update || echo "Going on with the package lists that are here." >&2
# shellcheck disable=SC2086 # one word a package
$sudo env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq -o DPkg::Lock::Timeout=300 install --yes --no-install-recommends $missing
