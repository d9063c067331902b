/* The stores and the connection that a test has open, and the ways to read a store. */
#include "fixture.h"

#include "back_end.h"

#include <poll.h>

struct async_reason reason;

static char ids[MOST_CALLS][ASYNC_ID_SIZE];
static struct store *opened[16], *first_store, *second_store;
static size_t opened_count;
static void *own_connection;
static bool is_emptied;
static struct kept {
    struct kept *next;
    char bytes[];
} * kept;

const char *id(unsigned number)
{
    return ids[number];
}

static void empty_once(void)
{
    if (!is_emptied)
        seam_empty();
    is_emptied = true;
}

struct store *open_store_at(const char *address, const char *executor, bool may_create)
{
    empty_once();
    struct store *made = async__store_make(
        address, (struct store_options){executor, may_create, .patience = 60 * SECOND}, &reason);
    if (!made || opened_count == sizeof opened / sizeof *opened)
        abort();
    return opened[opened_count++] = made;
}

struct store *store(void)
{
    return first_store ? first_store : (first_store = open_store_at(seam_address(), "jobs", true));
}

struct store *other_store(void)
{
    return second_store ? second_store
                        : (second_store = open_store_at(seam_address(), "jobs", true));
}

void *connection(void)
{
    empty_once();
    return own_connection ? own_connection : (own_connection = seam_connect());
}

void close_all(void)
{
    if (own_connection)
        seam_disconnect(own_connection);
    for (; opened_count; opened_count--)
        opened[opened_count - 1]->kind->free(opened[opened_count - 1]);
    own_connection = first_store = second_store = NULL;
}

static void clean_up(void)
{
    close_all();
    is_emptied = false;
    label_clear();
    for (struct kept *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
}

__attribute__((constructor)) static void set_up(void)
{
    for (unsigned i = 0; i < MOST_CALLS; i++)
        (void)snprintf(ids[i], sizeof ids[i], "%032x", i);
    harness_after_each(clean_up);
}

bool try_sql(const char *format, ...)
{
    char text[1024], sql[2048] = "";
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    char *at = sql;
    for (const char *next = text; *next; next++)
        if (*next == '@')
            at = stpcpy(at, seam_calls);
        else
            *at++ = *next;
    return seam_run(connection(), sql);
}

void insert_by_hand(unsigned number, const char *function, const char *arguments)
{
    SQL("INSERT INTO @ (id, executor, function, arguments) VALUES ('%s', 'jobs', '%s', '%s')",
        id(number), function, arguments);
}

static const char *keep_bytes(const char *bytes, size_t length)
{
    if (!bytes)
        return NULL;
    struct kept *copy = malloc(sizeof *copy + length + 1);
    if (!copy)
        abort();
    copy->next = kept;
    kept = copy;
    return memcpy(copy->bytes, bytes, length + 1);
}

static const char *keep_text(const char *text)
{
    return keep_bytes(text, text ? strlen(text) : 0);
}

struct call_row keep_row(const struct call_row *call)
{
    struct call_row copy = *call;
    const char **texts[] = {&copy.id,  &copy.executor, &copy.function,
                            &copy.key, &copy.message,  &copy.worker};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        *texts[i] = keep_text(*texts[i]);
    copy.arguments.bytes = keep_bytes(call->arguments.bytes, call->arguments.length);
    copy.result.bytes = keep_bytes(call->result.bytes, call->result.length);
    return copy;
}

#define CHECK_OK(status) check((status) == STORE_OK, __FILE__, __LINE__, "%s", reason.text)

static void keep_found(void *context, size_t index, const struct call_row *call)
{
    ((struct call_row *)context)[index] = keep_row(call);
}

struct call_row look_up(const char *call_id, bool with_arguments)
{
    struct call_row call = {.state = CALL_UNKNOWN};
    CHECK_OK(
        store()->kind->look_up(store(), &call_id, 1, with_arguments, keep_found, &call, &reason));
    return call;
}

struct call_row look(unsigned number)
{
    return look_up(id(number), true);
}

const char *states(unsigned first, unsigned last)
{
    static char text[1024];
    char *at = text;
    for (unsigned number = first; number <= last; number++)
        at = stpcpy(stpcpy(at, at == text ? "" : " "), async__call_state_name(look(number).state));
    return text;
}

void append_number(void *list, const struct call_row *call)
{
    char *at = strchr(list, '\0');
    (void)snprintf(at, 8, "%s%lu", at == list ? "" : " ", strtoul(call->id, NULL, 16) % 100000);
}

const char *listed(struct call_filter filter, size_t limit)
{
    static char text[8 * MOST_CALLS];
    text[0] = '\0';
    CHECK_OK(store()->kind->list(store(), &filter, limit, append_number, text, &reason));
    return text;
}

static void add_count(void *totals, const struct call_count *count)
{
    ((uint64_t *)totals)[count->state] += count->calls;
}

uint64_t counted(enum call_state state)
{
    uint64_t totals[CALL_STORED_STATES] = {0};
    CHECK_OK(store()->kind->count(store(), &(struct call_filter){0}, add_count, totals, &reason));
    return totals[state];
}

uint64_t change(enum store_change kind, struct call_filter filter)
{
    uint64_t changed = 0;
    CHECK_OK(store()->kind->change(store(), kind, &filter, &changed, &reason));
    return changed;
}

void await_news(struct store *on, unsigned wanted)
{
    if (strcmp(on->kind->name, "sqlite") == 0)
        NEEDS_LINUX("inotify");
    for (unsigned news = on->kind->news(on); (news & wanted) != wanted; news |= on->kind->news(on))
        CHECK_EQ(poll(&(struct pollfd){on->kind->descriptor(on), POLLIN, 0}, 1, -1), 1);
}
