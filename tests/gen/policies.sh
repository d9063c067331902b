#!/bin/sh
# Policies against marked functions: what is refused, what gets a warning, and what the commands print.
. tests/support/script.sh

cat >mail.h <<'END'
#include <asyncgen/async.h>
#include <stdlib.h>
ASYNC_ON("mail") void send_mail(const char *to);
ASYNC_ON("mail") void consume(ASYNC_OWN(free) char *text);
ASYNC void forward(ASYNC_FUTURE(int) input);
END
cat >jobs.h <<'END'
#include <asyncgen/async.h>
ASYNC void nightly(void);
ASYNC void send_mails(void);
ASYNC void Consume(void);
END
cat >program.c <<'END'
#include "jobs.h"
#include "mail.h"
END

# with LINE...: writes async.ini, whose first line is [mail].
with() {
    printf '%s\n' '[mail]' "$@" >async.ini
}

generate() {
    asyncgen -o out --settings async.ini "$@"
}

# is_silent COMMAND...
is_silent() {
    said=$("$@" 2>&1) && echo "$said" && [ -z "$said" ]
}

with '[function consume]' 'max-retries = 2'
check "retries of an owned argument" says 1 "async.ini:3: error: 'consume' has max-retries = 2" generate mail.h
check "a refusal writes nothing" test ! -e out
with 'max-retries = 2'
check "inherited retries" says 1 "async.ini:2: error: 'consume' inherits max-retries = 2" generate mail.h
with '[function forward]' 'max-retries = 2'
check "retries of a future argument" says 1 "async.ini:3: error: 'forward' has" generate mail.h
with '[function send_mail]' 'cron = @daily'
check "cron with parameters" says 1 "async.ini:3: error: cron cannot run 'send_mail'" generate mail.h
with '[function nightly]' 'cron = 0 0 25 * * *'
check "a bad expression, for another header" says 1 "async.ini:3: error: cron: " generate mail.h
with 'rate-limit = 50'
check "a rate with no unit" says 1 "async.ini:2: error: rate-limit: '50' needs a unit" generate mail.h

with '[function sned_mail]' 'timeout = 1s'
check "a typo" says 1 \
    "async.ini:2: error: no function in these headers is marked as 'sned_mail'; the nearest is 'send_mail'" \
    generate mail.h
with '[function send_mails]' 'optional = true' 'cron = @daily' '[function Consume]' 'max-retries = 1'
check "near names in another header are not refused" says 0 "warning" generate mail.h

with 'max-retries = 2' 'rate-limit = 100/m' '[function consume]' 'max-retries = 0' \
    '[function SEND_MAIL]' 'retry-on = EIO, 7' '[function nightly]' 'cron = 0 3 * * *' \
    '[function in_a_plug_in]' 'optional = true'
check "one run for each header: the first" is_silent generate mail.h
with 'max-retries = 2' 'rate-limit = 100/m' '[function consume]' 'max-retries = 0' \
    '[function SEND_MAIL]' 'retry-on = EIO, 7' '[function nightly]' 'cron = 0 3 * * *' \
    '[function in_a_plug_in]' 'optional = true' '[function send_mails]'
check "one run for each header: the second" is_silent generate jobs.h

cat >expected <<'END'
mail.h:3: send_mail: executor mail, proxied
    policy: retry-on = EIO, 7
    policy: max-retries = 2, from executor mail
    policy: rate-limit = 100/m, shared by executor mail
mail.h:4: consume: executor mail, proxied
    policy: max-retries = 0
    policy: rate-limit = 100/m, shared by executor mail
mail.h:5: forward: executor default, proxied
END
lists_policies() {
    asyncgen list --settings async.ini mail.h | grep 'executor\|policy' | diff expected -
}
check "list shows policies" lists_policies

reads_back() {
    env ASYNC_FUNCTION_NIGHTLY_TIMEOUT=90s "$ASYNCGEN" settings async.ini >printed.ini &&
        grep -x 'timeout = 90s' printed.ini && grep -xF 'cron = 0 3 * * *' printed.ini &&
        asyncgen settings printed.ini | diff printed.ini -
}
check "settings prints policies that read back" reads_back

check_program() {
    asyncgen check --settings async.ini program.c -- -I. -Iout
}
check "check passes a correct program" is_silent check_program
with '[function nightly_job]' 'cron = @daily'
check "check refuses a section that nothing marks" says 1 \
    "async.ini:2: error: no function in these sources is marked as 'nightly_job'; the nearest is 'nightly'" \
    check_program
with '[function CONSUME]' '[function SEND_MAIL]' 'cron = @daily'
check "check refuses what one run could only warn of" says 1 "async.ini:4: error: cron cannot run" check_program

# What no run of the generator could see is reported by the program, which then loads a plug-in.
cat >host.h <<'END'
#include <asyncgen/async.h>
#include <stdlib.h>
ASYNC_ON("mail") int hosted(void);
END
cat >plugin.h <<'END'
#include <asyncgen/async.h>
#include <stdlib.h>
ASYNC int plugged(void);
ASYNC int owner(ASYNC_OWN(free) char *text);
END
cat >common.h <<'END'
#include <errno.h>
static int succeed_at_third_attempt(void)
{
    if (async_attempt() < 3)
        async_fail(EIO, "not yet");
    return (int)async_attempt();
}
END
cat >plugin.c <<'END'
#include "plugin.impl.h"
#include "common.h"
#include <stdio.h>
int plugged(void) { return succeed_at_third_attempt(); }
int owner(char *text) { free(text); return succeed_at_third_attempt(); }
void try_plugin(void)
{
    int value = 0;
    async_take(plugged_async(), &value);
    printf("plugged %d, ", value);
    printf("owner %s\n", async_take(owner_async(malloc(1)), &value) == EIO ? "failed" : "was retried");
}
END
cat >host.c <<'END'
#include "host.impl.h"
#include "common.h"
#include <dlfcn.h>
#include <stdio.h>
int hosted(void) { return succeed_at_third_attempt(); }
int main(void)
{
    int value = 0;
    if (async_init() != 0)
        return puts(async_last_error()), 1;
    ((void (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "try_plugin"))();
    async_take(hosted_async(), &value);
    printf("hosted %d\n", value);
}
END
with 'max-retries = 2' 'retry-delay = 0' '[function plugged]' 'max-retries = 2' 'retry-delay = 0' \
    '[function owner]' 'max-retries = 2' 'optional = true'
link() {
    compile gcc "$@" -I. -Iout -pthread -L"$LIBRARY_DIR" -Wl,-rpath,"$LIBRARY_DIR" -lasyncgen -ldl
}
runs_with_plugin() {
    generate host.h && asyncgen -o out plugin.h && link host.c out/host.async.c -o host &&
        link -shared -fPIC plugin.c out/plugin.async.c -o plugin.so &&
        timeout 60 ./host >stdout 2>stderr && cat stderr &&
        printf 'plugged 3, owner failed\nhosted 3\n' | diff - stdout
}
check "a section waits for its plug-in, and a wrong one spoils no other" runs_with_plugin
check "the program warns of an unmarked section, once" says 0 1 \
    grep -c "^async.ini:4: warning: no function that is loaded is marked as 'plugged'" stderr
check "the program warns of a policy that it turned off" says 0 "async.ini:8: warning: 'owner' has" cat stderr
check "the program warns of a variable's typo" says 0 "the nearest is 'hosted'" \
    env ASYNC_FUNCTION_HOTSED_TIMEOUT=1s timeout 60 ./host
check "the program refuses a bad variable" says 1 "ASYNC_FUNCTION_HOSTED_CRON: error: cron: " \
    env ASYNC_FUNCTION_HOSTED_CRON=often timeout 60 ./host

cron_in() {
    zone=$1
    shift
    TZ=$zone "$ASYNCGEN" cron "$@"
}
cat >expected <<'END'
1806111000 2027-03-27 02:30:00 CET
1806195600 2027-03-28 03:00:00 CEST
1806280200 2027-03-29 02:30:00 CEST
END
prints_firings() {
    cron_in Europe/Berlin --after @1806100000 --count 3 '0 30 2 * * *' | diff expected -
}
check "cron prints firings" prints_firings
starts_now() {
    before=$(date +%s)
    cron_in UTC '* * * * * *' >firings && [ "$(wc -l <firings)" = 5 ] &&
        [ "$(sed -n '1s/ .*//p' firings)" -gt "$before" ]
}
check "cron prints five from now" starts_now
check "cron refuses a bad expression" says 1 "the hour '24' is not valid" asyncgen cron '0 24 * * *'
check "cron needs quotes" says 2 "in quotes" asyncgen cron 0 0 1 1 1
check "--after needs @" says 2 "--after needs '@'" asyncgen cron --after tomorrow @daily
check "--count needs a number" says 2 "--count needs a number" asyncgen cron --count 0 @daily
check "--count needs a value" says 2 "--count needs a value" asyncgen cron @daily --count
check "only cron takes --count" says 2 "list does not take --count" asyncgen list --count 1 mail.h

finish
