#!/bin/sh
# Leaves a file beside the driver for each peer that is installed, and prints the disk and the
# versions as a Markdown list. Usage: setup.sh FOLDER yes|no, which says if we have PostgreSQL's store.
set -eu
cd "$1"
rm -rf beanstalkd bullmq postgresql store.*

disk=$(findmnt --noheadings --output FSTYPE --target . | tail -n 1)
case $disk in
tmpfs | ramfs)
    echo "setup.sh: error: $1 is on $disk, where a sync costs nothing; set BUILD to a folder on a disk" >&2
    exit 1
    ;;
esac
echo "- File system: $disk"
echo "- SQLite: $(pkg-config --modversion sqlite3)"

# shellcheck source=tests/durable/postgresql/server.sh
. ./server.sh
if [ "$2" = yes ] && [ -x "$POSTGRESQL_BIN/postgres" ]; then
    echo "- PostgreSQL: $("$POSTGRESQL_BIN/postgres" --version | cut -d' ' -f3)" | tee postgresql
fi
if command -v beanstalkd >/dev/null; then
    echo "- beanstalkd: $(beanstalkd -v | cut -d' ' -f2)" | tee beanstalkd
fi
if command -v redis-server >/dev/null && command -v node >/dev/null && [ -d node_modules/bullmq ]; then
    echo "- BullMQ: $(node -p 'require("./node_modules/bullmq/package.json").version')," \
        "on Node $(node --version) and $(redis-server --version | cut -d' ' -f1-3)" | tee bullmq
fi
