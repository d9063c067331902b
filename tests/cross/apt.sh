# For scripts that fetch from the Debian archive that this system has its packages from. apt keeps
# its lists in the current folder, so this needs no privileges and changes nothing in the system.

# source_of PACKAGE TYPE: a line for sources.list for each place that has the package.
# A line of madison's ends: | URI SUITE/COMPONENT ARCHITECTURE Packages
source_of() {
    apt-cache madison "$1" |
        sed -n "s#.*| *\([^ ]*\) \([^ ]*\)/\([^ /]*\) [^ ]* Packages\$#$2 \1 \2 \3#p" | grep . || {
        echo "apt does not know where $1 comes from. Run apt-get update." >&2
        exit 1
    }
}

# It reads ./sources.list, and ARCHITECTURES says for which processors, with commas between.
apt_here() {
    mkdir -p lists/partial
    apt-get -qq -o Dir::Etc::SourceList="$PWD/sources.list" -o Dir::Etc::SourceParts=/dev/null \
        -o Dir::State::Lists="$PWD/lists" -o Dir::State::status=/dev/null -o Dir::Cache="$PWD" \
        -o APT::Architectures="$ARCHITECTURES" -o Acquire::Languages=none -o Acquire::Retries=3 "$@"
}
