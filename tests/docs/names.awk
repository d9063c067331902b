# awk -f names.awk SOURCE... PAGE...: reports each async_* or ASYNC_* name in the Markdown pages that
# is not in the code of the sources, which must come first. A source's comments do not count.
#
# A page may also name a variable that overrides a setting, such as ASYNC_MAIL_POOL_SIZE. The keys
# come from the table in keys.c, which must be among the sources.

function is_variable(name,    key) {
    for (key in keys)
        if (name ~ "^ASYNC_.+_" key "$")
            return 1
    return 0
}

# Pages write ASYNC_* and ASYNC_E for whole families of names.
function is_prefix(name) {
    return name ~ /_$/ || name == "ASYNC_E"
}

# Fills `words` with the line's names, and leaves out file names such as async_c.m4.
function find_names(line, words,    all, count, i) {
    split("", words)
    gsub(/[a-z_]+\.m4/, "", line)
    count = split(line, all, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; i++)
        if (all[i] ~ /^(async|ASYNC)_/)
            words[all[i]] = 1
}

FILENAME ~ /keys\.c$/ && /", FIELD_|\[POLICY_[A-Z_]*\] = "/ {
    split($0, quoted, "\"")
    gsub(/-/, "_", quoted[2])
    keys[toupper(quoted[2])] = 1
}

FILENAME !~ /\.md$/ {
    if (/^ *(\* |dnl )/)
        next
    sub(/\/\*.*/, "")
    find_names($0, found)
    for (name in found)
        known[name] = 1
    next
}

{
    find_names($0, found)
    for (name in found) {
        if (!(name in known) && !is_prefix(name) && !is_variable(name)) {
            print FILENAME ":" FNR ": error: there is no " name
            refused = 1
        }
    }
}

END { exit refused }
