#include "value.h"

#include "address.h"
#include "quantity.h"

#include <inttypes.h>
#include <string.h>

/* Lists of words end with NULL. A word's index is its value; a flag's is odd for true. */
static const char *const type_words[] = {
    "pool", "fixed",    "cached",  "single", "thread-per-task", "scheduled", "fork-join",
    "sync", "external", "durable", NULL};
/* From ASYNC_POLICY_BLOCK on. */
static const char *const policy_words[] = {"block",      "abort",          "caller-runs",
                                           "discard",    "discard-oldest", "report",
                                           "new-thread", "callback",       NULL};
static const char *const endless_words[] = {"forever", "unbounded", "unlimited", NULL};
static const char *const *const flag_words[] = {
    [SYNTAX_BOOLEAN] =
        (const char *const[]){"false", "true", "no", "yes", "off", "on", "0", "1", NULL},
    [SYNTAX_GROWTH] = (const char *const[]){"queue-first", "eager", NULL},
    [SYNTAX_ORDER] = (const char *const[]){"lifo", "fifo", NULL},
    [SYNTAX_MISSED_RUNS] = (const char *const[]){"skip", "catch-up", NULL},
};

static const int64_t shortest_lease = INT64_C(100000000);     /* 100ms */
static const int64_t longest_lease = INT64_C(86400000000000); /* a day */

/* One value being read. */
struct reading {
    const struct key *key;
    struct span text;
    struct executor_values *values;
    struct place place;
    struct report *report;
};

const char *async__settings_type_name(enum async_executor_type type)
{
    return (unsigned)type <= ASYNC_TYPE_DURABLE ? type_words[type] : "unknown";
}

const char *async__policy_name(enum async_policy policy)
{
    return policy_words[policy - ASYNC_POLICY_BLOCK];
}

static bool refuse(const struct reading *in, const char *cause)
{
    async__report(in->report, in->place, "%s: '%.*s' %s", in->key->name, SPAN_SHOWN(in->text),
                  cause);
    return false;
}

static bool store(const struct reading *in, const void *value)
{
    async__field_set(in->values, in->key->field, value);
    return true;
}

static int index_of(struct span text, const char *const *words)
{
    /* The comparison ignores hyphens, so "-1" would match "1". */
    if (text.length && text.at[0] != '-')
        for (int i = 0; words[i]; i++)
            if (async__same_word(text, words[i]))
                return i;
    return -1;
}

bool async__parse_boolean(struct span text, bool *value)
{
    int index = index_of(text, flag_words[SYNTAX_BOOLEAN]);
    *value = index % 2 == 1;
    return index >= 0;
}

bool async__is_endless(struct span text)
{
    return index_of(text, endless_words) >= 0;
}

static void append_word(char *list, size_t size, const char *word)
{
    size_t used = strlen(list);
    snprintf(list + used, size - used, "%s%s", used ? ", " : "", word);
}

/* The index of the text among `words`, or -1 after reporting. */
static int choose(const struct reading *in, const char *const *words)
{
    int index = index_of(in->text, words);
    if (index < 0) {
        char list[128] = "", cause[160];
        for (; *words; words++)
            append_word(list, sizeof list, *words);
        snprintf(cause, sizeof cause, "is not one of: %s", list);
        refuse(in, cause);
    }
    return index;
}

static bool read_integer(const struct reading *in, int64_t least, int64_t most, int64_t *value)
{
    enum quantity_status status = async__parse_integer(in->text, value);
    if (status == QUANTITY_OK && *value >= least && *value <= most)
        return true;
    char cause[128];
    snprintf(cause, sizeof cause, "is %s; give %" PRId64 " to %" PRId64 "%s",
             status == QUANTITY_MALFORMED ? "not a whole number" : "out of range", least, most,
             in->key->syntax == SYNTAX_CAPACITY ? ", or unbounded" : "");
    return refuse(in, cause);
}

static bool read_duration(const struct reading *in)
{
    async_duration duration = ASYNC_FOREVER;
    if (async__is_endless(in->text))
        return store(in, &duration);
    switch (async__parse_duration(in->text, &duration.ns)) {
    case QUANTITY_OK:
        return store(in, &duration);
    case QUANTITY_NO_UNIT:
        return refuse(in, "needs a unit: ns, us, ms, s, m, h or d");
    case QUANTITY_TOO_LARGE:
        return refuse(in, "is out of range; for no limit, write forever");
    default:
        return refuse(in, "is not a duration, such as 500ms, 60s, 5m or forever");
    }
}

static bool read_lease(const struct reading *in)
{
    const async_duration *lease = &in->values->lease;
    int64_t ns;
    bool is_too_large = async__parse_duration(in->text, &ns) == QUANTITY_TOO_LARGE;
    if (!is_too_large && !read_duration(in))
        return false;
    return (!is_too_large && lease->ns >= shortest_lease && lease->ns <= longest_lease) ||
           refuse(in, "is out of range; give 100ms to 1d");
}

static bool read_address(const struct reading *in)
{
    const char *fault = async__address_fault(in->text);
    if (fault)
        async__report(in->report, in->place, "%s: the value %s", in->key->name, fault);
    return !fault && store(in, &in->text);
}

static bool read_size(const struct reading *in, int64_t least, int64_t most, const char *range)
{
    int64_t bytes;
    enum quantity_status status = async__parse_size(in->text, &bytes);
    if (status == QUANTITY_MALFORMED)
        return refuse(in, "is not a size, such as 512KB or 8MB");
    if (status != QUANTITY_OK || bytes < least || bytes > most)
        return refuse(in, range);
    /* The generator may have accepted more than a 32-bit target can hold, and so ever reach. */
    return store(in, &(size_t){(uint64_t)bytes < SIZE_MAX / 2 ? (size_t)bytes : SIZE_MAX / 2});
}

static bool read_policies(const struct reading *in)
{
    enum async_policy chain[ASYNC_MAX_POLICIES] = {ASYNC_POLICY_END};
    struct span rest = in->text;
    for (size_t i = 0; i < ASYNC_MAX_POLICIES; i++) {
        struct reading one = *in;
        bool has_more = async__span_split(&rest, ',', &one.text);
        one.text = async__span_trim(one.text);
        int index = choose(&one, policy_words);
        if (index < 0)
            return false;
        chain[i] = (enum async_policy)(ASYNC_POLICY_BLOCK + index);
        if (!has_more)
            return store(in, chain);
    }
    return refuse(in, "chains more than 4 policies");
}

static struct value_text quoted(const char *prefix)
{
    struct value_text out;
    snprintf(out.text, sizeof out.text, "\"%.*s\"", ASYNC_MAX_PREFIX, prefix);
    return out;
}

static bool read_prefix(const struct reading *in)
{
    char prefix[ASYNC_MAX_PREFIX + 1] = "";
    if (in->text.length > ASYNC_MAX_PREFIX)
        return refuse(in, "is longer than 64 bytes");
    for (size_t i = 0; i < in->text.length; i++) {
        if ((unsigned char)in->text.at[i] < ' ')
            return refuse(in, "holds a control character");
        prefix[i] = in->text.at[i];
    }
    struct value_text in_a_file = quoted(prefix);
    if (in_a_file.text[async__comment_start(async__span(in_a_file.text))])
        return refuse(in, "holds a space before '#' or ';', which starts a comment");
    return store(in, prefix);
}

bool async__value_check_harmless(const char *key, struct span text, struct place place,
                                 struct report *report)
{
    if (async__harmless_length(text) == text.length)
        return true;
    async__report(report, place,
                  "%s: '%.*s...' looks like a store's address; give that to the key 'store', by "
                  "itself",
                  key, SPAN_SHOWN(text));
    return false;
}

bool async__value_parse(const struct key *key, struct span text, struct executor_values *values,
                        struct place place, struct report *report)
{
    const struct reading *in = &(struct reading){key, text, values, place, report};
    int64_t number;
    int index;
    if (key->syntax != SYNTAX_ADDRESS && key->syntax != SYNTAX_PREFIX &&
        !async__value_check_harmless(key->name, text, place, report))
        return false;
    switch (key->syntax) {
    case SYNTAX_ADDRESS:
        return read_address(in);
    case SYNTAX_LEASE:
        return read_lease(in);
    case SYNTAX_CRASHES:
        return read_integer(in, 1, SETTINGS_MAX_CRASHES, &number) &&
               store(in, &(unsigned){(unsigned)number});
    case SYNTAX_TYPE:
        index = choose(in, type_words);
        return index >= 0 &&
               store(in, &(enum async_executor_type){(enum async_executor_type)index});
    case SYNTAX_THREADS:
        return read_integer(in, key->field == FIELD_MAX, ASYNC_MAX_THREADS, &number) &&
               store(in, &(unsigned){(unsigned)number});
    case SYNTAX_CAPACITY:
        if (async__is_endless(text))
            return store(in, &(size_t){ASYNC_UNBOUNDED});
        return read_integer(in, 0, SETTINGS_MAX_QUEUE, &number) &&
               store(in, &(size_t){(size_t)number});
    case SYNTAX_DURATION:
        return read_duration(in);
    case SYNTAX_SECONDS:
        return read_integer(in, 0, INT64_MAX / async_seconds(1).ns, &number) &&
               store(in, &(async_duration){async_seconds(number).ns});
    case SYNTAX_POLICIES:
        return read_policies(in);
    case SYNTAX_PREFIX:
        return read_prefix(in);
    case SYNTAX_SIZE:
        return read_size(in, SETTINGS_MIN_STACK, SETTINGS_MAX_STACK,
                         "is out of range; give 64KB to 1GB");
    case SYNTAX_MEMORY:
        if (async__is_endless(text))
            return store(in, &(size_t){ASYNC_UNBOUNDED});
        return read_size(
            in, SETTINGS_MIN_MEMORY, INT64_MAX,
            "is out of range; give a size from 1KB up to what memory can hold, or unbounded");
    case SYNTAX_PRIORITY:
        return read_integer(in, SETTINGS_MIN_PRIORITY, SETTINGS_MAX_PRIORITY, &number) &&
               store(in, &(int){(int)number});
    default:
        index = choose(in, flag_words[key->syntax]);
        return index >= 0 && store(in, &(bool){index % 2});
    }
}

static struct value_text plain(const char *text)
{
    struct value_text out;
    snprintf(out.text, sizeof out.text, "%s", text);
    return out;
}

static struct value_text decimal(int64_t number)
{
    struct value_text out;
    snprintf(out.text, sizeof out.text, "%" PRId64, number);
    return out;
}

static struct value_text chain_text(const enum async_policy *chain)
{
    struct value_text out = {""};
    for (size_t i = 0; i < ASYNC_MAX_POLICIES && chain[i] != ASYNC_POLICY_END; i++)
        append_word(out.text, sizeof out.text, async__policy_name(chain[i]));
    return out;
}

static struct value_text duration_text(const async_duration *duration)
{
    return duration->ns == INT64_MAX ? plain("forever")
                                     : plain(async__duration_text(duration->ns).text);
}

static struct value_text memory_text(size_t bytes)
{
    return plain(bytes == ASYNC_UNBOUNDED ? "unbounded" : async__size_text((int64_t)bytes).text);
}

/* The start of an address, short enough for a message and with no password. */
static struct value_text address_text(struct span address)
{
    struct value_text out;
    struct span start = {address.at, async__harmless_length(address)};
    if (start.length > sizeof out.text - sizeof "...")
        start.length = sizeof out.text - sizeof "...";
    snprintf(out.text, sizeof out.text, "%.*s%s", (int)start.length, start.at,
             start.length < address.length ? "..." : "");
    return out;
}

struct value_text async__value_text(const struct key *key, const struct executor_values *values)
{
    const struct async_config *config = &values->config;
    const void *value = async__field_of(values, key->field);
    switch (key->syntax) {
    case SYNTAX_TYPE:
        return plain(async__settings_type_name(config->type));
    case SYNTAX_ADDRESS:
        return address_text(values->address);
    case SYNTAX_CRASHES:
    case SYNTAX_THREADS:
        return decimal(*(const unsigned *)value);
    case SYNTAX_CAPACITY:
        return config->queue_capacity == ASYNC_UNBOUNDED ? plain("unbounded")
                                                         : decimal((int64_t)config->queue_capacity);
    case SYNTAX_LEASE:
    case SYNTAX_DURATION:
        return duration_text(value);
    case SYNTAX_SECONDS:
        return decimal(((const async_duration *)value)->ns / async_seconds(1).ns);
    case SYNTAX_POLICIES:
        return chain_text(config->rejection_policy);
    case SYNTAX_PREFIX:
        return strpbrk(value, " \xa0#;\"'") ? quoted(value) : plain(value);
    case SYNTAX_SIZE:
        return plain(async__size_text((int64_t)config->stack_size).text);
    case SYNTAX_MEMORY:
        return memory_text(async__settings_queue_memory(config));
    case SYNTAX_PRIORITY:
        return decimal(config->thread_priority);
    default:
        return plain(flag_words[key->syntax][*(const bool *)value]);
    }
}
