#!/bin/sh
# Stands in for the command of its name while install-packages.sh installs packages.
echo "Skipping: ${0##*/} $*" >&2
