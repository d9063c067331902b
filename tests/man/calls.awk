# Reads formatted man pages. For each prototype in a SYNOPSIS, it writes a C function that has the
# same parameters, passes them on, and asserts the type of the result.

function write_call(text,    name, result, list, parts, count, i, depth, one, parameters, arguments)
{
    match(text, /(async|f)_[a-z_]+\(/)
    name = substr(text, RSTART, RLENGTH - 1)
    result = substr(text, 1, RSTART - 1)
    list = substr(text, RSTART + RLENGTH)
    sub(/(, \.\.\.)?\);$/, "", list)
    count = split(list == "void" ? "" : list, parts, ", ")
    for (i = 1; i <= count; i++) {
        one = (depth ? one ", " : "") parts[i]
        depth += gsub(/\(/, "(", parts[i]) - gsub(/\)/, ")", parts[i])
        if (depth)
            continue
        # A word by itself is a type or the name of a function, and is passed as it stands.
        if (one ~ / /)
            parameters = parameters ", " one
        sub(/\)\(.*|\[.*/, "", one)
        sub(/.*[ *]/, "", one)
        arguments = arguments ", " one
    }
    printf "void call_%s(%s)\n{\n", name, parameters == "" ? "void" : substr(parameters, 3)
    printf "    _Static_assert(__builtin_types_compatible_p(__typeof__(%s(%s)), %s), \"\");\n}\n",
        name, substr(arguments, 3), result
}

/^[A-Z]/ {
    in_synopsis = $0 == "SYNOPSIS"
    next
}

/\{$/ { in_struct = 1 }

in_synopsis && !in_struct && NF && !/^ *(#|typedef)/ {
    $1 = $1
    pending = pending (pending ~ /^$|\($/ ? "" : " ") $0
    if (pending ~ /;$/) {
        write_call(pending)
        pending = ""
    }
}

/^ *\}/ { in_struct = 0 }
