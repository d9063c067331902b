# awk -f labels.awk EXPECTED REPORT: compares a report with the lines that a test expects.
#
# The frames of a site are replaced by the labels ("@name") on their lines of source, which are
# added to the line before. Where the frames are guesses, other labels may come between those that
# are expected. An expected line that ends with "..." is only the start of one.

function labels_at(module, offset,    command, place, parts, found) {
    command = "addr2line -i -e '" module "' " offset
    while ((command | getline place) > 0) {
        sub(/ \(discriminator.*/, "", place)
        split(place, parts, ":")
        if (parts[1] ~ /tests\/debug\//)
            found = found label_of(parts[1], parts[2])
    }
    close(command)
    return found
}

function label_of(file, number,    text) {
    while (number-- > 0)
        getline text <file
    close(file)
    return match(text, /@[a-z]+/) ? " " substr(text, RSTART, RLENGTH) : ""
}

function fits(wanted, line, is_guessed,    parts, count, i, at) {
    if (sub(/\.\.\.$/, "", wanted))
        return index(line, wanted) == 1
    if (!is_guessed)
        return line == wanted
    count = split(wanted, parts, / @/)
    for (i = 1; i <= count; i++) {
        if (!(at = index(line, (i > 1 ? " @" : "") parts[i])))
            return 0
        line = substr(line, at + length(parts[i]))
    }
    return 1
}

NR == FNR { expected[++wanted] = $0; next }

match($0, / \(.*\+0x[0-9a-f]+\)$/) {
    place = substr($0, RSTART + 2, RLENGTH - 3)
    match(place, /\+0x[0-9a-f]+$/)
    guessed[count] += $1 == "perhaps"
    actual[count] = actual[count] labels_at(substr(place, 1, RSTART - 1), substr(place, RSTART + 1))
    next
}

{ actual[++count] = $0 }

END {
    for (i = 1; i <= count || i <= wanted; i++) {
        print actual[i]
        if (i > count || i > wanted || !fits(expected[i], actual[i], guessed[i])) {
            print "^ expected: " expected[i]
            failed = 1
        }
    }
    exit failed
}
