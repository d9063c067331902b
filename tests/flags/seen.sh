# Shared by the tests of flags.
. tests/support/script.sh
printf '#include <asyncgen/async.h>\n#include "wanted.h"\nASYNC void job(bool quick);\n' >job.h
printf '#include "wanted.h"\nint value;\n' >source.c

# reads TEXT FLAG...: with these flags, generating and check both read TEXT, and say nothing.
reads() {
    printf '%s\n' "$1" >wanted.h
    shift
    asyncgen list job.h -- "$@" >listed 2>said && asyncgen check source.c -- "$@" >>said 2>&1
    status=$?
    cat said
    [ $status = 0 ] && [ ! -s said ] && grep -q '^job.h:3: job: executor' listed
}

# holds CONDITION FLAG...: with these flags, #if finds the condition true.
holds() {
    condition=$1
    shift
    reads "$(printf '#if !(%s)\n#error the condition is false\n#endif' "$condition")" "$@"
}
