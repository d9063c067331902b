# Splits a Markdown page into steps, in the folder that $STEPS names. Prints a line for each:
#   file LINE NAME     LINE.text is the file
#   command LINE       LINE.text is the command, and LINE.expected its output
# LINE is the step's line in the page.

function begin_step(kind, name) {
    end_step()
    text = ENVIRON["STEPS"] "/" FNR ".text"
    expected = ENVIRON["STEPS"] "/" FNR ".expected"
    if (kind == "command")
        printf "" >expected
    print kind, FNR, name
}

function end_step() {
    if (text != "") {
        close(text)
        close(expected)
    }
    text = ""
}

function refuse(cause) {
    print FILENAME ":" FNR ": error: " cause >"/dev/stderr"
    refused = 1
    exit 1
}

# The file that a comment names, or "".
function named_file(line,    word) {
    if (line !~ /^(\/\* [^ ]+ \*\/|(#|\/\/) [^ ]+) *$/)
        return ""
    split(line, word, " ")
    if (word[2] !~ /^[A-Za-z0-9_.\/-]+\.[a-z]+$/ && word[2] != "Makefile")
        return ""
    if (word[2] ~ /^\/|\.\./)
        refuse(word[2] " is outside the page's folder")
    return word[2]
}

{ sub(/\r$/, "") }

!opened {
    if (match($0, /^ *```+/)) {
        opened = FNR
        fence = substr($0, 1, RLENGTH)
        indent = index($0, "`") - 1
        tag = tolower(substr($0, RLENGTH + 1))
        gsub(/ /, "", tag)
    }
    next
}

$0 ~ "^" fence " *$" {
    end_step()
    opened = continued = 0
    next
}

{ $0 = substr($0, indent + 1) }

tag == "console" {
    if (continued || /^\$ /) {
        if (!continued)
            begin_step("command")
        print (continued ? $0 : substr($0, 3)) >text
        continued = /\\$/
    } else if (text == "") {
        refuse("a console block must start with '$ command'")
    } else {
        print >expected
    }
    next
}

FNR == opened + 1 && tag != "sh" && named_file($0) != "" { begin_step("file", named_file($0)) }
text != "" { print >text }

END {
    if (opened && !refused)
        refuse("the block opened on line " opened " is never closed")
}
