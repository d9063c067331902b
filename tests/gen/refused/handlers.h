#include "../headers/other.h"

struct session;
struct message { const char *text; };
ASYNC void session_retain(ASYNC_STATIC struct session *s);
ASYNC_BEGIN("io")
void session_release(ASYNC_STATIC struct session *s);
ASYNC_END
void hold(struct session *s);
#define DROP(s) session_release(s)
static inline void drop_inline(struct session *s) { DROP(s); }
struct message *message_copy(const struct message *m);
void message_free(struct message *m);
void copy_into(struct message *to, const struct message *from);

ASYNC void retains(ASYNC_SHARED(session_retain, hold) struct session *s); // calls 'session_retain', which is marked too | name session_retain_direct
ASYNC void releases(ASYNC_SHARED(hold, session_release) struct session *s); // calls 'session_release' | name session_release_direct
ASYNC ASYNC_OWN(DROP) struct session *by_macro(void); // calls 'session_release' | leave 'session_release' unmarked
ASYNC void by_inline(ASYNC_OWN(drop_inline) struct session *s); // calls 'session_release' | unmarked
ASYNC void elsewhere(ASYNC_OWN(from_other_header) int ticket); // calls 'from_other_header' | unmarked
ASYNC void cured(ASYNC_SHARED(session_retain_direct, session_release_direct) struct session *s);

ASYNC void no_copy(ASYNC_CLONE(message_free, message_free) const struct message *m); // does not compile | returns its copy
ASYNC void two_arguments(ASYNC_CLONE(copy_into, message_free) const struct message *m); // does not compile | returns its copy
ASYNC void by_value(ASYNC_CLONE(message_copy, message_free) struct message m); // does not compile | returns its copy
struct ASYNC_CLONE(note_copy, note_free) note { char *text; };
struct note *note_copy(const struct note *note);
void note_free(struct note *note);
ASYNC void reads(const struct note *note);
ASYNC void may_write(struct note *note); // could dangle | ASYNC_BORROW

#include <stdlib.h>
struct ASYNC_CLONE(memo_copy, memo_free) memo { char *text; };
struct memo *memo_copy(const struct memo *memo);
void memo_free(struct memo *memo);
ASYNC void memo_later(ASYNC_STATIC struct memo *memo);
static void (*const memo_dropper)(struct memo *) = memo_later;
ASYNC void through_variable(ASYNC_OWN(memo_dropper) struct memo *memo); // calls 'memo_later' | memo_later_direct
ASYNC void frees_frame(ASYNC_OWN(free) struct memo memo); // does not compile | take one 'struct memo'
ASYNC void many(const struct memo *memos, size_t count); // 'count' looks like the length of an array | ASYNC_BORROW
ASYNC void repeated(const struct memo *memo, size_t count, ASYNC_CLONE(memo_copy, memo_free) const struct memo *options);
