# Reads the public headers, for write.awk to make section 3 of the manual from. POSIX awk.
#
# A comment that opens with two stars begins a page, which runs to the next such comment or to the
# end of the file. Its first line is "name - summary", and the rest introduces the page. If the
# first line is "internal", the names that follow are not for programs. They need no comments, and
# are only listed on one page.
#
# Every other name without a double underscore is public. It needs a comment directly above it that
# mentions it; declarations with no blank line between them may share one. Each member and
# enumerator needs a comment too, above it or beside it. Other comments stay out of the manual.
#
# In a comment, a blank line ends a paragraph, "- " begins an item of a list, four spaces begin a
# line of code, and `backticks` mark a parameter or other literal text. Code at the very start goes
# into the synopsis. A macro that is used like a function must have its prototype there.
#
# The result:
#   pages, and page_name, page_summary, page_header, page_place [page]
#   blocks[page], and block_text, block_place, block_members [page, block]: the description
#   member_name, member_text, member_at [page, block, member]
#   block_header, block_names [INTERNAL, block]
#   declarations[page], and declaration[page, n]: the synopsis
#   names, name_at[n], and page_of, kind_of, place_of [name]
#   is_in_async_h[header]

function fail(place, message)
{
    print place ": error: " message | "cat >&2"
    failed = 1
}

function here()
{
    return FILENAME ":" FNR
}

function trim(text)
{
    sub(/^[ \t\n]+/, "", text)
    sub(/[ \t\n]+$/, "", text)
    return text
}

function one_line(text)
{
    gsub(/[ \t\n]+/, " ", text)
    return trim(text)
}

function mentions(text, name)
{
    return (" " text " ") ~ ("[^A-Za-z0-9_]" name "[^A-Za-z0-9_]")
}

function last_word(text)
{
    sub(/[^A-Za-z0-9_]+$/, "", text)
    sub(/^.*[^A-Za-z0-9_]/, "", text)
    return text
}

# Splits at the commas that are outside brackets, and returns the number of parts.
function split_list(text, parts,    count, depth, i, c)
{
    parts[count = 1] = ""
    for (i = 1; i <= length(text); i++) {
        c = substr(text, i, 1)
        depth += (c == "(") - (c == ")")
        if (c == "," && !depth)
            parts[++count] = ""
        else
            parts[count] = parts[count] c
    }
    for (i = 1; i <= count; i++)
        parts[i] = trim(parts[i])
    return count
}

# The name that a declaration of a function, a variable, a member or a parameter declares.
function declared_name(text)
{
    gsub(/ASYNC_FUTURE\([^)]*\)|\[[^]]*\]| *=.*/, " ", text)
    if (match(text, /^[^(]*\(\*+[A-Za-z0-9_]+/))
        return last_word(substr(text, 1, RLENGTH))
    sub(/\(.*/, "", text)
    return last_word(text)
}

# Comments

function begin_page(text, place,    title)
{
    title = text
    sub(/\n.*/, "", title)
    text = substr(text, length(title) + 3)
    is_internal = title == "internal"
    if (is_internal) {
        page = INTERNAL
        block_text[page, ++blocks[page]] = text
        block_header[page, blocks[page]] = header
        block_place[page, blocks[page]] = place
        return
    }
    if (title !~ /^[A-Za-z0-9_]+ - [^ ]/)
        fail(place, "a page must begin with \"name - summary\" or \"internal\"")
    page = ++pages
    page_name[page] = substr(title, 1, index(title, " ") - 1)
    page_summary[page] = substr(title, index(title, " ") + 3)
    page_header[page] = header
    page_place[page] = place
    set_comment(text, place)
    publish_comment()
    set_comment("", place)
}

# Makes this the comment of the declarations that follow. `usage` is the code at its start.
function set_comment(text, place)
{
    usage = ""
    while (match(text, /^    [^\n]*\n?/)) {
        usage = usage substr(text, 5, RLENGTH - 4)
        text = substr(text, RLENGTH + 1)
    }
    sub(/^\n/, "", text)
    comment = text
    comment_place = place
    is_published = 0
}

function publish_comment(    lines, count, i, pending)
{
    if (is_published++)
        return
    if (comment != "") {
        block_text[page, ++blocks[page]] = comment
        block_place[page, blocks[page]] = comment_place
    }
    count = split(usage, lines, "\n")
    for (i = 1; i <= count; i++) {
        pending = one_line(pending " " lines[i])
        if (pending ~ /^#|;$/) {
            declaration[page, ++declarations[page]] = pending
            if (pending !~ /^#/)
                prototype[declared_name(pending)] = pending
            pending = ""
        }
    }
    if (pending != "")
        fail(comment_place, "the prototype at the start of this comment has no semicolon")
}

function end_comment(    text)
{
    text = comment_lines
    sub(/^\n+/, "", text)
    sub(/[ \n]+$/, "", text)
    if (statement != "")
        member_comment = text
    else if (opens_page)
        begin_page(text, comment_start)
    else
        set_comment(text, comment_start)
}

# Names

function add_name(name, kind, place)
{
    name_at[++names] = name
    page_of[name] = page
    kind_of[name] = kind
    place_of[name] = place
    if (is_internal && kind != "type" && kind != "constant")
        block_names[page, blocks[page]] = block_names[page, blocks[page]] " " name
}

# Records a name, and returns true if its declaration belongs in the manual.
function declare(name, kind, place)
{
    if (name ~ /__|^ASYNCGEN_.*_H$/ || name in page_of)
        return 0
    if (!page) {
        fail(place, name " is on no page: put /** name - summary */ above its comment")
        return 0
    }
    if (name != "")
        add_name(name, kind, place)
    if (is_internal)
        return 0
    if (comment == "")
        fail(place, (name == "" ? "this enum" : name) " has no comment")
    else if (name != "" && !mentions(comment, name))
        fail(place, name " has no comment: the one above it does not mention it")
    publish_comment()
    return 1
}

# Macros

function parameters_of(text, name)
{
    text = substr(text, index(text, name "(") + length(name) + 1)
    sub(/\);?$/, "", text)
    return text == "void" ? "" : text
}

# The prototype must name the macro's parameters in order. Anything may stand for "...".
function check_prototype(name, head, place,    real, shown, count, shown_count, i)
{
    count = split_list(parameters_of(head, name), real)
    shown_count = split_list(parameters_of(prototype[name], name), shown)
    for (i = 1; i <= count && i <= shown_count; i++) {
        if (real[i] == "...")
            return
        if (real[i] != declared_name(shown[i]))
            break
    }
    if (i <= count || i <= shown_count)
        fail(place, "the prototype in the comment does not match " head)
}

function read_macro(text, place,    name, head, body)
{
    sub(/^# *define +/, "", text)
    match(text, /^[A-Za-z0-9_]+(\([^)]*\))?/)
    name = head = substr(text, 1, RLENGTH)
    body = substr(text, RLENGTH + 1)
    sub(/\(.*/, "", name)
    if (!declare(name, name ~ /^[a-z]/ ? "function" : "macro", place))
        return
    if (name in prototype)
        check_prototype(name, head, place)
    else if (kind_of[name] == "function")
        fail(place, "the comment of " name " must begin with its prototype, indented by four spaces")
    else if (!mentions(usage, name))
        declaration[page, ++declarations[page]] = "#define " head (name != head || body ~ /__/ ? "" : body)
}

# Declarations

# Notes a line of a struct or an enum. A member may take several.
function read_member(code, beside)
{
    if (member_code == "")
        member_place = here()
    member_code = one_line(member_code " " code)
    if (beside != "")
        member_comment = beside
    if (member_code == "" || (statement !~ /^(typedef )?enum/ && member_code !~ /;$/))
        return
    found_code[++found] = member_code
    found_text[found] = member_comment
    found_place[found] = member_place
    member_code = member_comment = ""
}

function member_names(code,    parts, count, i, list)
{
    count = split_list(code, parts)
    for (i = 1; i <= count; i++)
        list = list (i > 1 ? ", " : "") declared_name(parts[i])
    return list
}

function read_type(text, place,    is_enum, name, is_shown, shown, i, code, member)
{
    is_enum = text ~ /^(typedef )?enum/
    name = text ~ /^enum \{/ ? "" : last_word(text ~ /^typedef/ ? text : substr(text, 1, index(text, "{")))
    is_shown = declare(name, "type", place)
    shown = substr(text, 1, index(text, "{"))
    for (i = 1; i <= found; i++) {
        code = found_code[i]
        sub(/,$/, "", code)
        if (is_enum && page && code !~ /__/)
            add_name(declared_name(code), "constant", found_place[i])
        if (!is_shown)
            continue
        if (found_text[i] == "")
            fail(found_place[i], member_names(code) " has no comment")
        member = page SUBSEP blocks[page] SUBSEP (++block_members[page, blocks[page]])
        member_name[member] = is_enum ? code : member_names(code)
        member_text[member] = found_text[i]
        member_at[member] = found_place[i]
        shown = shown "\n" code
    }
    if (is_shown && !is_enum)
        declaration[page, ++declarations[page]] = shown "\n" substr(text, match(text, /\}[^}]*$/))
}

function read_statement(text, place,    kind)
{
    if (text ~ /^extern "C\+\+"|^(struct|union) [A-Za-z0-9_]+;$/)
        return
    if (text ~ /^(typedef )?(struct|union|enum)[^(]*\{/) {
        read_type(text, place)
        return
    }
    sub(/ ?\{.*/, ";", text)
    gsub(/ASYNC_API |ASYNC_MUST_USE |static inline | ASYNC_PRINTF\([^)]*\)/, "", text)
    kind = text ~ /^typedef/ ? "type" : text ~ /\);$/ ? "function" : "variable"
    if (declare(text ~ /^typedef ASYNC_FUTURE/ ? last_word(text) : declared_name(text), kind, place))
        declaration[page, ++declarations[page]] = text
}

BEGIN {
    INTERNAL = ++pages
    page_name[INTERNAL] = "asyncgen-internal"
    page_summary[INTERNAL] = "names that only asyncgen's macros and generated code use"
}

FNR == 1 {
    header = FILENAME
    sub(/^.*\//, "", header)
    header = "<asyncgen/" header ">"
    page = is_internal = 0
    set_comment("", here())
}

!in_comment && directive == "" && /^ *\/\*/ {
    in_comment = 1
    opens_page = /^\/\*\*/
    comment_start = here()
    comment_lines = ""
}

in_comment {
    line = $0
    in_comment = !sub(/ *\*\/.*/, "", line)
    sub(/^ *\/?\*+ ?/, "", line)
    comment_lines = comment_lines "\n" line
    if (!in_comment)
        end_comment()
    next
}

directive != "" || /^#/ {
    if (directive == "")
        directive_place = here()
    directive = directive " " $0
    if (sub(/\\$/, "", directive))
        next
    sub(/\/\*.*/, "", directive)
    directive = one_line(directive)
    if (directive ~ /^# *define /)
        read_macro(directive, directive_place)
    else if (directive ~ /^#include / && header == "<asyncgen/async.h>")
        is_in_async_h[$2] = 1
    directive = ""
    next
}

statement == "" && /^ *$/ {
    set_comment("", here())
    next
}

{
    code = $0
    beside = ""
    if (match(code, /\/\*.*\*\//)) {
        beside = trim(substr(code, RSTART + 2, RLENGTH - 4))
        code = substr(code, 1, RSTART - 1)
    }
    if (statement == "") {
        statement_place = here()
        found = 0
        member_code = member_comment = ""
    }
    was_inside = braces > 0
    braces += gsub(/\{/, "{", code) - gsub(/\}/, "}", code)
    if (was_inside && braces > 0)
        read_member(code, beside)
    statement = one_line(statement " " code)
    if (!braces && statement ~ /[;}]$/) {
        read_statement(statement, statement_place)
        statement = ""
    }
}
