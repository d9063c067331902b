#!/bin/sh
# portable.sh FOLDER...: checks that what is Linux's or glibc's own appears only in a folder os/linux/
# or in a file os/native/linux*, and that no other file includes a header of one back end.
# Comments may mention anything. The builds for other systems in tests/cross find what is not listed.
set -eu

# shellcheck disable=SC2046 # no source has a space in its name
awk '
    function refuse(what, cure) {
        print FILENAME ":" FNR ": error: " what "; " cure
        failed = 1
    }
    function without_comments(rest,    code, token) {
        for (code = ""; rest != ""; rest = substr(rest, RSTART + RLENGTH)) {
            if (!match(rest, in_comment ? "\\*/" : "/\\*|\"([^\"\\\\]|\\\\.)*\"|\047\\\\?.\047"))
                return in_comment ? code : code rest
            token = substr(rest, RSTART, RLENGTH)
            if (!in_comment)
                code = code substr(rest, 1, RSTART - 1) (token == "/*" ? " " : token)
            in_comment = token == "/*"
        }
        return code
    }
    BEGIN {
        headers = "<((linux|asm|gnu)/[^>]*|(endian|error|features|malloc)\\.h|" \
            "sys/(epoll|eventfd|inotify|prctl|sendfile|signalfd|syscall|sysinfo|timerfd)\\.h)>"
        names = "^(__linux__|syscall|SYS_.*|gettid|tgkill|prctl|getauxval|getrandom|secure_getenv|" \
            "eventfd.*|epoll_.*|EPOLL.*|inotify_.*|signalfd|timerfd_.*|memfd_create|" \
            "sched_[gs]etaffinity|cpu_set_t|CPU_(COUNT|EQUAL|ISSET|SET|ZERO).*|SCHED_(BATCH|IDLE)|" \
            "pthread_getattr_np|program_invocation_.*|gnu_get_libc_.*|__libc_.*|F_OFD_.*|" \
            "CLOCK_(BOOTTIME|.*_COARSE)|SIGEV_THREAD_ID|SIGRTM(IN|AX)|O_(PATH|TMPFILE)|" \
            "dup3|accept4|ppoll|clock_nanosleep|timer_(create|settime)|sem_(init|timedwait)|" \
            "memrchr|mempcpy|rawmemchr|strchrnul|reallocarray|tdestroy|hto[bl]e(16|32|64))$"
        cure = "call it through an interface in os/"
    }
    FNR == 1 {
        in_comment = 0
        is_for_linux = FILENAME ~ /(^|\/)os\/(linux\/|native\/linux)/
    }
    {
        code = without_comments($0)
        if (match(code, /"os\/(linux|posix)\//) && !index(FILENAME, substr(code, RSTART + 1, RLENGTH - 1)))
            refuse("this header is private to one back end", "include the one in os/ itself")
        if (is_for_linux)
            next
        if (match(code, headers) || match(code, /"\/(proc|sys)[\/"]/))
            refuse(substr(code, RSTART, RLENGTH) " is not on every system", cure)
        gsub(/"([^"\\]|\\.)*"/, " ", code)
        for (count = split(code, words, /[^A-Za-z0-9_]+/); count; count--)
            if (words[count] ~ names)
                refuse(words[count] " is not on every system", cure)
    }
    END { exit failed }' $(find "$@" -name '*.[ch]' | sort)
