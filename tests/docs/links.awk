# awk -f links.awk PAGE...: reports each relative link in these Markdown pages that leads to no file,
# or to no heading in that file. Headings get their anchors as on GitHub.

# Text in a fenced block is neither a heading nor a link.
function is_fence(line) {
    return line ~ /^ *```/
}

function read_anchors(page,    line, fenced, anchor, repeats) {
    if (page in is_read)
        return
    is_read[page] = 1
    while ((getline line <page) > 0) {
        if (is_fence(line))
            fenced = !fenced
        if (fenced || !sub(/^#+ /, "", line))
            continue
        anchor = tolower(line)
        gsub(/[^a-z0-9_ -]/, "", anchor)
        gsub(/ /, "-", anchor)
        repeats = seen[page, anchor]++
        anchors[page, anchor (repeats ? "-" repeats : "")] = 1
    }
    close(page)
}

function refuse(link, cause) {
    print FILENAME ":" FNR ": error: the link to " link " leads to no " cause
    refused = 1
}

function check_link(link,    part, path, quoted) {
    split(link, part, "#")
    path = FILENAME
    if (part[1] != "") {
        sub(/[^\/]*$/, "", path)
        path = path part[1]
    }
    quoted = path
    gsub(/'/, "'\\''", quoted)
    if (!(path in exists))
        exists[path] = system("test -e '" quoted "'") == 0
    if (!exists[path]) {
        refuse(link, "file")
    } else if (part[2] != "" && path ~ /\.md$/) {
        read_anchors(path)
        if (!((path, part[2]) in anchors))
            refuse(link, "heading")
    }
}

FNR == 1 { in_block = 0 }
is_fence($0) { in_block = !in_block }

!in_block {
    rest = $0
    gsub(/`[^`]*`/, "", rest)
    while (match(rest, /\]\([^)]+\)/)) {
        target = substr(rest, RSTART + 2, RLENGTH - 3)
        rest = substr(rest, RSTART + RLENGTH)
        if (target !~ /^[a-z]+:/)
            check_link(target)
    }
}

END { exit refused }
