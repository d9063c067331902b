# Makes man pages of what read.awk has read, and prints the names of their files. It writes them
# only if the variable `folder` is set and the headers have no error. `version` is for the footer.
#
# A page's file has the page's name, and each other name on the page gets a file that refers to it.

function put(line)
{
    text_of[page] = text_of[page] line "\n"
}

# Escapes what troff would act on, or would print as another character. Every hyphen stays the ASCII
# one, so that a reader can search for it and copy it. In code, apostrophes do too.
function escape(text, is_code,    out, i, c)
{
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        if (c == "'" && is_code)
            c = "\\(aq"
        else if (c in ESCAPE)
            c = ESCAPE[c]
        out = out c
    }
    return out
}

# A line that began with a dot or an apostrophe would be a request.
function put_text(line)
{
    put((line ~ /^[.']/ ? "\\&" : "") line)
}

function styled(font, text)
{
    return "\\f" font escape(text, 1) "\\fP"
}

# SEE ALSO

function refer(name, section)
{
    if (!((page, name, section) in is_referred)) {
        is_referred[page, name, section] = 1
        reference[page, ++references[page]] = name " (" section ")"
    }
}

# Each page is referred to once, by the first of its functions or macros that was mentioned.
function refer_to_name(name,    target)
{
    target = page_of[name]
    if (target == page || target == INTERNAL || (page, target) in is_referred)
        return
    is_referred[page, target] = 1
    refer(kind_of[name] ~ /function|macro/ ? name : page_name[target], 3)
}

function sort_key(entry)
{
    return substr(entry, length(entry) - 1) tolower(entry)
}

function put_references(    count, i, j, entry)
{
    if (page_name[page] != "asyncgen")
        refer("asyncgen", 3)
    count = references[page]
    for (i = 2; i <= count; i++) {
        entry = reference[page, i]
        for (j = i; j > 1 && sort_key(reference[page, j - 1]) > sort_key(entry); j--)
            reference[page, j] = reference[page, j - 1]
        reference[page, j] = entry
    }
    put(".SH SEE ALSO")
    for (i = 1; i <= count; i++)
        put(".BR " escape(reference[page, i], 1) (i < count ? "," : ""))
}

# DESCRIPTION

# Takes the word that has just been removed from the front of `rest`, and may take its brackets too.
function styled_word(word, place,    section)
{
    if (match(rest, /^\([1-8]\)/)) {
        section = substr(rest, 2, 1)
        rest = substr(rest, 4)
        refer(word, section)
        return styled("B", word) "(" section ")"
    }
    if (word in page_of) {
        refer_to_name(word)
        return styled("B", word) (kind_of[word] == "function" && rest !~ /^\(/ ? "()" : "")
    }
    if (word ~ /^(async|ASYNC)_/)
        fail(place, "the comment mentions " word ", which no header declares; " \
            "if it is not a name in C, put it in backticks")
    return word
}

# Parameters and members are in italics. The library's names and other literal text are bold.
function styled_prose(text, place,    out, token, name)
{
    rest = text
    while (match(rest, /`[^`]+`|[A-Za-z_][A-Za-z0-9_]*/)) {
        token = substr(rest, RSTART, RLENGTH)
        out = out escape(substr(rest, 1, RSTART - 1), 0)
        rest = substr(rest, RSTART + RLENGTH)
        if (token !~ /^`/) {
            out = out styled_word(token, place)
            continue
        }
        token = substr(token, 2, length(token) - 2)
        name = token
        sub(/^\*/, "", name)
        out = out styled((page, name) in is_in_synopsis && !(name in page_of) ? "I" : "B", token)
    }
    return out escape(rest, 0)
}

function put_prose(text, place)
{
    put_text(styled_prose(one_line(text), place))
}

function put_paragraph(text, place,    lines, count, i)
{
    if (text ~ /^    /) {
        put(".IP \"\" 4")
        put(".EX")
        count = split(text, lines, "\n")
        for (i = 1; i <= count; i++)
            put_text(escape(substr(lines[i], 5), 1))
        put(".EE")
    } else if (text ~ /^- /) {
        count = split(substr(text, 3), lines, /\n- /)
        for (i = 1; i <= count; i++) {
            put(".IP \\(bu 3")
            put_prose(lines[i], place)
        }
    } else {
        if (text_of[page] !~ /\n\.S[HS] [^\n]*\n$/)
            put(".PP")
        put_prose(text, place)
    }
}

function put_comment(text, place,    paragraphs, count, i)
{
    count = split(text, paragraphs, /\n\n/)
    for (i = 1; i <= count; i++) {
        if (paragraphs[i] ~ /^    / && paragraphs[i + 1] ~ /^    /)
            paragraphs[i + 1] = paragraphs[i] "\n\n" paragraphs[i + 1]
        else
            put_paragraph(paragraphs[i], place)
    }
}

function put_description(    block, i)
{
    put(".SH DESCRIPTION")
    for (block = 1; block <= blocks[page]; block++) {
        put_comment(block_text[page, block], block_place[page, block])
        for (i = 1; i <= block_members[page, block]; i++) {
            put(".TP")
            put(styled(member_name[page, block, i] ~ /^[A-Z]/ ? "B" : "I", member_name[page, block, i]))
            put_prose(member_text[page, block, i], member_at[page, block, i])
        }
    }
}

# SYNOPSIS

# The page's own names are bold. The pages of the types that it uses go into SEE ALSO.
function put_code(line,    out, word)
{
    while (match(line, /[A-Za-z_][A-Za-z0-9_]*/)) {
        word = substr(line, RSTART, RLENGTH)
        out = out escape(substr(line, 1, RSTART - 1), 1)
        line = substr(line, RSTART + RLENGTH)
        is_in_synopsis[page, word] = 1
        if (word in page_of)
            refer_to_name(word)
        out = out (word in page_of && page_of[word] == page ? styled("B", word) : word)
    }
    put_text(out escape(line, 1))
}

# Breaks a declaration after commas to fit a terminal. It keeps a callback's parameters on one line
# if they fit on one.
function put_wrapped(text, indent,    opening, parts, count, i, line)
{
    opening = index(text, declared_name(text))
    opening += index(substr(text, opening), "(") - 1
    if (length(indent text) <= WIDTH || text !~ /\);$/) {
        put_code(indent text)
        return
    }
    count = split_list(substr(text, opening + 1, length(text) - opening - 2), parts)
    line = indent substr(text, 1, opening)
    for (i = 1; i <= count; i++) {
        parts[i] = parts[i] (i < count ? "," : ");")
        if (length(line " " parts[i]) <= WIDTH) {
            line = line (i > 1 ? " " : "") parts[i]
            continue
        }
        put_code(line)
        line = indent "    " parts[i]
        while (length(line) > WIDTH && match(substr(line, 1, WIDTH), /^.*,/)) {
            parts[i] = substr(line, RLENGTH + 2)
            put_code(substr(line, 1, RLENGTH))
            line = indent "        " parts[i]
        }
    }
    put_code(line)
}

function put_synopsis(    i, j, lines, count, is_long, was_long)
{
    put(".SH SYNOPSIS")
    put(".nf")
    i = 1
    if (declaration[page, 1] ~ /^#include/)
        put(styled("B", declaration[page, i++]))
    else
        put(styled("B", "#include " (page_header[page] in is_in_async_h ? "<asyncgen/async.h>" : page_header[page])))
    for (was_long = 1; i <= declarations[page]; i++) {
        is_long = length(declaration[page, i]) > WIDTH || index(declaration[page, i], "\n")
        if (is_long || was_long)
            put(".PP")
        was_long = is_long
        count = split(declaration[page, i], lines, "\n")
        for (j = 1; j <= count; j++)
            put_wrapped(lines[j], j > 1 && j < count ? "    " : "")
    }
    put(".fi")
}

# Pages

# The page's name, and then its functions and macros.
function title_names(    list, i, name)
{
    list = page_name[page]
    for (i = 1; i <= names; i++) {
        name = name_at[i]
        if (page_of[name] == page && name != page_name[page] && kind_of[name] !~ /type|constant/)
            list = list ", " name
    }
    return list
}

function put_title()
{
    put(".\\\" Generated from the comments in asyncgen's headers. Do not edit.")
    put(".TH " escape(page_name[page], 1) " 3 \"\" \"asyncgen " version "\" \"Library Functions Manual\"")
    # Long names must not be hyphenated, and would leave wide gaps in justified text. groff's macros
    # go back to the values of HY and AD at each paragraph.
    put(".nr HY 0")
    put(".ds AD l")
    put(".nh")
    put(".ad l")
    put(".SH NAME")
    put(escape(title_names(), 1) " \\- " escape(page_summary[page], 0))
}

function put_internal_names(    block, list)
{
    put(".SH DESCRIPTION")
    put("The headers declare these names for their own use and for generated code. You may see " \
        "them in a backtrace or a compiler's message, but a program has no need to use them. " \
        "The same goes for every name that has a double underscore.")
    for (block = 1; block <= blocks[page]; block++) {
        put(".SS " escape(block_header[page, block], 1))
        put_comment(block_text[page, block], block_place[page, block])
        list = trim(block_names[page, block])
        gsub(/ /, ", ", list)
        put(".IP")
        put(list)
    }
}

function put_index(    other)
{
    put(".SH PAGES")
    for (other = 1; other <= pages; other++) {
        if (other != page && other != INTERNAL)
            put_index_entry(other)
    }
    put_index_entry(INTERNAL)
}

function put_index_entry(other)
{
    put(".TP")
    put(".BR " escape(page_name[other], 1) " (3)")
    put_text(escape(page_summary[other], 0))
}

function put_page()
{
    put_title()
    if (page == INTERNAL) {
        put_internal_names()
    } else {
        put_synopsis()
        put_description()
    }
    if (page_name[page] == "asyncgen")
        put_index()
    put_references()
}

# Files

# Some file systems ignore letter case, so of two names that differ only in case, one has no file.
# That is an error unless it is a type or a constant.
function add_file(name, target, place, is_required,    folded)
{
    folded = tolower(name)
    if (!(folded in file_with)) {
        file_with[folded] = file_name[++files] = name
        file_page[files] = page_with[folded] = target
    } else if (is_required && (file_with[folded] != name || page_with[folded] != target)) {
        fail(place, "the file of " name " would be that of " file_with[folded] \
            ", at least where letter case is ignored")
    }
}

function add_files(    i, name)
{
    for (i = 1; i <= pages; i++)
        add_file(page_name[i], i, page_place[i], 1)
    for (i = 1; i <= names; i++) {
        name = name_at[i]
        if (kind_of[name] !~ /type|constant/)
            add_file(name, page_of[name], place_of[name], 1)
    }
    for (i = 1; i <= names; i++) {
        name = name_at[i]
        if (page_of[name] != INTERNAL)
            add_file(name, page_of[name], place_of[name], 0)
    }
}

function write_file(name, target,    path)
{
    path = folder "/" name ".3"
    if (name == page_name[target])
        printf "%s", text_of[target] > path
    else
        print ".so man3/" page_name[target] ".3" > path
    close(path)
}

END {
    WIDTH = 71 # what is left of 80 columns between man's margins
    ESCAPE["\\"] = "\\e"
    ESCAPE["-"] = "\\-"
    ESCAPE["\""] = "\\(dq"
    ESCAPE["`"] = "\\(ga"
    ESCAPE["^"] = "\\(ha"
    ESCAPE["~"] = "\\(ti"
    for (page = 1; page <= pages; page++)
        put_page()
    add_files()
    if (failed) {
        close("cat >&2")
        exit 1
    }
    for (file = 1; file <= files; file++) {
        if (folder != "")
            write_file(file_name[file], file_page[file])
        print file_name[file] ".3"
    }
}
