#!/bin/sh
# Wrong types must not compile, and must say why. Each case has a twin that does compile.
. tests/support/script.sh

cat >work.h <<'END'
#include <asyncgen/async.h>
#include <stdlib.h>
ASYNC int number(void);
ASYNC ASYNC_OWN(free) char *text(void);
ASYNC void effect(void);
ASYNC void borrower(ASYNC_BORROW int *out);
ASYNC long twice(int value);
ASYNC void show(const char *line, int indent);
ASYNC void consume(ASYNC_OWN(free) char *line);
ASYNC ASYNC_STATIC const char *label(void);
ASYNC void sized(int count, ASYNC_COPY(count) const int *values);
ASYNC_ON("forks") int walk(const char *path);
ASYNC_ON("forks") int leaf(int depth);
END
asyncgen -o . --settings "$HERE/async.ini" work.h

# program STATEMENTS
program() {
    cat <<END
#include "work.async.h"
void from_int(long *result, const int *value, void *context);
void from_long(long *result, const long *value, void *context);
void job(int *result, void *context);
void long_job(long *result, void *context);
void use(void);
void use(void)
{
    int i = 0; long l = 0; char *s = 0; const char *c = 0; struct leaf_frame frame;
    (void)i; (void)l; (void)s; (void)c; (void)frame;
    $1;
}
END
}

languages=
for cc in $COMPILERS; do
    languages="$languages $cc:c $cc:c++"
done

# build COMPILER:LANGUAGE STATEMENTS FLAGS...
build() {
    program "$2" >use.c
    compiler=${1%:*} language=${1#*:}
    shift 2
    compile "$compiler" -x "$language" -fsyntax-only "$@" use.c
}

# refuses_briefly MESSAGE COMPILER:LANGUAGE STATEMENTS: with one error. clang takes three lines for
# each macro around it, and the cases have up to five.
refuses_briefly() {
    says 1 "$1" build "$2" "$3" -Wall && [ "$(printf '%s\n' "$said" | grep -c ' error: ')" = 1 ] &&
        [ "$(printf '%s\n' "$said" | wc -l)" -le "$(case $2 in *clang*) echo 22 ;; *) echo 14 ;; esac)" ]
}

sound=
# wrong MESSAGE WRONG RIGHT
wrong() {
    sound="$sound $3;"
    for each in $languages; do
        check "$each: $2" refuses_briefly "$1" "$each" "$2"
    done
}

wrong "out must point to the type" 'async_get(number_async(), &l)' 'async_get(number_async(), &i)'
wrong "out must point to the type" 'async_take(label_async(), &s)' 'async_take(text_async(), &c)'
wrong "out must point to the type" 'async_take(effect_async(), &i)' 'async_take(effect_async(), NULL)'
wrong "twice_then needs a future of int for parameter" \
    'async_release(twice_then(twice_async(1)))' 'async_release(twice_then(number_async()))'
wrong "twice_then needs a future of int" \
    'async_release(twice_then(effect_async()))' 'async_release(twice_then_run(effect_async(), 1))'
wrong "consume_then needs a future of char *" \
    'async_release(consume_then(label_async()))' 'async_release(show_then(text_async(), 2))'
wrong "show_then_both needs a future of int for parameter" \
    'async_release(show_then_both(text_async(), text_async()))' \
    'async_release(show_then_both(text_async(), number_async()))'
wrong "asyncgen: " 'async_release(async_then(number_async(), NULL, long, from_long, NULL))' \
    'async_release(async_then(number_async(), NULL, long, from_int, NULL))'
wrong "asyncgen: " 'async_release(async_submit(NULL, long, job, NULL))' \
    'async_release(async_submit(NULL, int, job, NULL))'
wrong "number has too few parameters" \
    'async_release(number_then(effect_async()))' 'async_release(number_then_run(effect_async()))'
wrong "sizes another parameter" \
    'async_release(sized_then(number_async(), &i))' 'async_release(sized_async(1, &i))'
wrong "the first run would use up" \
    'async_release(consume_every(async_fixed_rate(async_millis(1), async_millis(1)), s))' \
    'async_release(consume_after(async_millis(1), s))'
wrong "when the loan of parameter" 'borrower_fire(&i)' 'twice_fire(i); effect_fire()'
wrong "a fork cannot copy" 'walk_fork(&frame, c)' 'leaf_fork(&frame, 1); i = leaf_join(&frame)'
wrong "needs a future" 'async_release(twice_then_run(&i, 1))' 'effect(); i = number_direct()'
wrong "needs a future" 'async_get(number_direct(), &l)' 'async_cancel(async_retain(number_async()))'
wrong "needs a future" 'async_release(async_timeout(i, async_millis(1)))' \
    'async_release(async_timeout(number_async(), async_millis(1)))'
wrong "needs an array of futures" 'async_release(async_all(number_async(), 1))' \
    'ASYNC_FUTURE(int) const one[] = {number_async()}; async_release(async_all(one, 1))'
sound="$sound __typeof__(twice_then(number_async())) typed = async_submit(NULL, long, long_job, NULL);
    async_release(typed)"

for each in $languages; do
    check "$each: the twins compile" build "$each" "$sound" $STRICT
    check "$each: a plain call with a result" says 0 "use number_async, or number_direct" \
        build "$each" 'i = number()'
    check "$each: inside a macro" says 0 "use number_async" build "$each" 'async_completed(int, number())'
    check "$each: a wrong format" says 0 "-Wformat" build "$each" 'async_failed(int, 1, "%s", i)' -Wall
    check "$each: a plain call that borrows" says 0 "use borrower_async" build "$each" 'borrower(&i)'
    check "$each: in the module, after a future's type on its line" says 0 "from its own module" \
        build "$each" 'ASYNC_FUTURE(void) f = async_done(); effect(); async_release(f)' -include work.impl.h
    check "$each: in the module, only a warning" says 0 "from its own module" \
        build "$each" 'i = number()' $STRICT -include work.impl.h
done

finish
