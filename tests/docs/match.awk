# awk -f match.awk EXPECTED ACTUAL: succeeds if they agree line for line. In EXPECTED, `...` stands
# for any text within a line, and a line of only `...` for any number of lines.

function line_matches(pattern, line,    part, parts, i, at) {
    parts = split(pattern, part, /\.\.\./)
    if (parts < 2)
        return pattern "" == line ""
    if (substr(line, 1, length(part[1])) != part[1] "")
        return 0
    line = substr(line, length(part[1]) + 1)
    for (i = 2; i < parts; i++) {
        if (part[i] == "")
            continue
        if (!(at = index(line, part[i])))
            return 0
        line = substr(line, at + length(part[i]))
    }
    at = length(line) - length(part[parts])
    return at >= 0 && substr(line, at + 1) == part[parts] ""
}

# Returns the number of lines, less the blank ones at the end.
function read_lines(path, lines,    count, line) {
    while ((getline line <path) > 0) {
        sub(/[ \t]+$/, "", line)
        lines[++count] = line
    }
    while (count > 0 && lines[count] == "")
        count--
    return count + 0
}

BEGIN {
    wanted = read_lines(ARGV[1], expected)
    got = read_lines(ARGV[2], actual)
    # After a mismatch, the latest `...` line takes one line more.
    for (e = a = 1; a <= got;) {
        if (e <= wanted && expected[e] == "...") {
            gap = e++
            resume = a
        } else if (e <= wanted && line_matches(expected[e], actual[a])) {
            e++
            a++
        } else if (gap) {
            e = gap + 1
            a = ++resume
        } else {
            exit 1
        }
    }
    while (e <= wanted && expected[e] == "...")
        e++
    exit e <= wanted
}
