#!/bin/sh
# Installs those of the named Debian packages that are missing. Elsewhere, names them.
# It starts no server, stops none, and creates no PostgreSQL cluster: the tests run their own.
set -eu

if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu. Install your system's equivalents of: $*"
    exit 0
fi

is_installed() {
    case $(dpkg-query --show --showformat=' ${db:Status-Status} ' "$1" 2>/dev/null) in
    *' installed '*) ;;
    *) false ;;
    esac
}

missing=
for package; do
    is_installed "$package" || missing="$missing $package"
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

# These packages set their servers to start at boot, which is undone below. A service of the same
# name that was enabled before is the user's own. PostgreSQL's starts nothing without a cluster.
services=
for package in $missing; do
    case $package in
    pgbouncer | prometheus | beanstalkd | redis-server | valkey-server)
        systemctl --quiet is-enabled "$package" 2>/dev/null || services="$services $package"
        ;;
    esac
done

# A package's scripts find the commands that control servers and create clusters on the PATH that
# apt gives to dpkg. For this one run, stand-ins come first. So nothing under /etc has to be changed
# and put back. Ubuntu's needrestart would restart the servers whose libraries were upgraded.
dpkg_path=$(CDPATH='' cd "$(dirname "$0")/no-servers" && pwd):/usr/sbin:/usr/bin:/sbin:/bin

echo "Installing$missing"
$sudo apt-get -qq update || echo "Going on with the package lists that are here." >&2
status=0
# shellcheck disable=SC2086 # one word a package
output=$($sudo env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
    apt-get -qq -o DPkg::Lock::Timeout=300 -o DPkg::Path="$dpkg_path" \
    install --yes --no-install-recommends $missing </dev/null 2>&1) || status=$?
[ $status = 0 ] || printf '%s\n' "$output" >&2

# Also after a failure, since some of the packages may be in. This tells systemd too.
for service in $services; do
    if is_installed "$service"; then
        $sudo env PATH="$PATH:/usr/sbin:/sbin" update-rc.d "$service" disable
    fi
done
exit $status
