#include "record/origin.h"

#include "os/native.h"
#include "os/symbols.h"

#include <inttypes.h>
#include <stdatomic.h>
#include <string.h>

enum {
    SITE_FRAMES = 8,
    CHAIN_SITES = 8
};

enum record_kind {
    RECORD_ADDRESS,
    RECORD_FRAME,
    RECORD_SITE,
    RECORD_CHAIN
};

/* Which frame was last found at an address. It is looked up again after any library is unloaded. */
struct origin_address {
    uintptr_t address;      /* its key */
    _Atomic uint64_t found; /* async__library_unloads at that time, above the frame's id */
};

/* One call instruction. Its key is its first two members. The unused part of `text` is not kept. */
struct origin_frame {
    uintptr_t address;
    uint32_t text_hash;
    bool is_main, is_stray, is_ours;
    char text[sizeof(struct symbol) + 32];
};

struct origin_site {
    const char *function;
    enum site_kind kind;
    uint8_t guesses;               /* a bit for each frame that may be stale */
    record_id frames[SITE_FRAMES]; /* innermost first; those left over are 0 */
};

struct origin_chain {
    record_id sites[CHAIN_SITES]; /* newest first; those left over are 0 */
    uint8_t repeated;             /* a bit for each site that stands for several calls in a row */
    bool has_gap;                 /* calls were left out between the last two sites */
    bool is_cut;                  /* the last site is in a call whose origin was not recorded */
};

bool async__origins_open(void)
{
    bool opened = async__intern_open();
    if (!opened)
        (void)fputs("asyncgen: there is no memory for ASYNC_ORIGINS, so it stays off\n", stderr);
    return opened;
}

static bool is_entry_point(const char *function)
{
    static const char *const prefixes[] = {"async_stub_", "async_future_", "async__"};
    for (size_t i = 0; i < sizeof prefixes / sizeof *prefixes; i++)
        if (strncmp(function, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

/* Not inline, since its buffers are large and it seldom runs. */
__attribute__((noinline)) static record_id new_frame(uintptr_t address)
{
    struct symbol symbol;
    async__find_symbol(address, &symbol);
    struct origin_frame frame = {.address = address,
                                 .is_main = strcmp(symbol.function, "main") == 0,
                                 .is_stray = symbol.is_stray || !symbol.module[0],
                                 .is_ours = is_entry_point(symbol.function)};
    (void)snprintf(frame.text, sizeof frame.text, "%s (%s%s0x%" PRIxPTR ")",
                   symbol.function[0] ? symbol.function : "??", symbol.module,
                   symbol.module[0] ? "+" : "", symbol.offset);
    size_t length = strlen(frame.text);
    frame.text_hash = async__intern_hash(frame.text, length);
    return async__intern(
        (struct record_key){RECORD_FRAME, &frame, offsetof(struct origin_frame, is_main)},
        offsetof(struct origin_frame, text) + length + 1, INTERN_BYTES);
}

static record_id frame_at(uintptr_t address, uint32_t unloads)
{
    struct origin_address blank = {.address = address};
    record_id id = async__intern((struct record_key){RECORD_ADDRESS, &blank, sizeof address},
                                 sizeof blank, INTERN_BYTES);
    if (!id)
        return 0;
    struct origin_address *known = async__interned(id);
    uint64_t found = atomic_load(&known->found);
    if (!found || found >> 32 != unloads) {
        found = (uint64_t)unloads << 32 | new_frame(address);
        atomic_store(&known->found, found);
    }
    return (record_id)found;
}

static bool add_frames(struct origin_site *site, const struct backtrace *stack)
{
    uint32_t unloads = async__library_unloads();
    for (size_t i = 0, kept = 0; i < stack->count && kept < SITE_FRAMES; i++) {
        record_id id = frame_at(stack->calls[i], unloads);
        if (!id)
            return false;
        const struct origin_frame *frame = async__interned(id);
        bool is_guess = stack->is_guessed && i > 0;
        if (frame->is_ours || (is_guess && frame->is_stray))
            continue;
        site->guesses |= (uint8_t)(is_guess << kept);
        site->frames[kept++] = id;
        /* A guess at main may be left over from a call that it made earlier. */
        if (frame->is_main && !is_guess)
            break;
    }
    return true;
}

static record_id site_of(const struct submission *submission)
{
    struct origin_site site;
    memset(&site, 0, sizeof site);
    site.function = submission->function;
    site.kind = submission->kind;
    if (submission->stack && !add_frames(&site, submission->stack))
        return 0;
    return async__intern((struct record_key){RECORD_SITE, &site, sizeof site}, sizeof site,
                         INTERN_BYTES);
}

static void extend(struct origin_chain *chain, record_id site)
{
    if (chain->sites[0] == site) {
        chain->repeated |= 1U;
        return;
    }
    bool is_full = chain->sites[CHAIN_SITES - 1] != 0;
    unsigned places = is_full ? CHAIN_SITES - 1 : CHAIN_SITES, moving = (1U << places) - 1;
    memmove(chain->sites + 1, chain->sites, (places - 1) * sizeof site);
    chain->sites[0] = site;
    chain->repeated = (uint8_t)((chain->repeated & ~moving) | (chain->repeated * 2U & moving));
    chain->has_gap = is_full;
}

static origin_id chain_of(record_id site, bool has_parent, origin_id parent)
{
    struct origin_chain chain;
    memset(&chain, 0, sizeof chain);
    chain.is_cut = has_parent;
    if (parent)
        memcpy(&chain, async__interned(parent), sizeof chain);
    extend(&chain, site);
    return async__intern((struct record_key){RECORD_CHAIN, &chain, sizeof chain}, sizeof chain,
                         parent ? INTERN_BYTES / 2 : INTERN_BYTES);
}

origin_id async__origin_new(const struct submission *submission)
{
    static atomic_bool has_filled;
    record_id site = site_of(submission);
    origin_id origin = site ? chain_of(site, submission->has_parent, submission->parent) : 0;
    if (site && !origin)
        origin = chain_of(site, submission->has_parent, 0);
    if (!origin && !atomic_exchange(&has_filled, true))
        (void)fputs("asyncgen: the table for ASYNC_ORIGINS is full, so calls that come from new "
                    "places will have no origin\n",
                    stderr);
    return origin;
}

struct writer {
    FILE *out;
    void (*write)(FILE *out, const char *text);
};

static void write_line(struct writer writer, int indent, const char *const *pieces)
{
    while (indent-- > 0)
        writer.write(writer.out, " ");
    for (; *pieces; pieces++)
        writer.write(writer.out, *pieces);
    writer.write(writer.out, "\n");
}

#define WRITE_LINE(writer, indent, ...) \
    write_line(writer, indent, (const char *const[]){__VA_ARGS__, NULL})

static void write_site(struct writer writer, int indent, const struct origin_chain *chain,
                       size_t index)
{
    static const char *const sources[] = {[SITE_IN_STORE] = "taken from its store",
                                          [SITE_IN_SETTINGS] = "scheduled by its cron setting"};
    const struct origin_site *site = async__interned(chain->sites[index]);
    const char *lead = index == CHAIN_SITES - 1 && chain->has_gap ? "by calls that began with "
                       : index                                    ? "by "
                                                                  : "";
    WRITE_LINE(writer, indent, lead, site->function, index ? ", which was " : " was ",
               site->kind != SITE_IN_CODE     ? sources[site->kind]
               : chain->repeated >> index & 1 ? "submitted, more than once in a row, at"
                                              : "submitted at");
    if (site->kind == SITE_IN_CODE && !site->frames[0])
        WRITE_LINE(writer, indent + 2, "a tail call, which left no frame");
    for (size_t i = 0; i < SITE_FRAMES && site->frames[i]; i++)
        WRITE_LINE(writer, indent + 2, site->guesses >> i & 1 ? "perhaps " : "",
                   ((const struct origin_frame *)async__interned(site->frames[i]))->text);
}

void async__origin_write_with(origin_id origin, int indent, FILE *out,
                              void (*write)(FILE *out, const char *text))
{
    if (!origin)
        return;
    struct writer writer = {out, write};
    const struct origin_chain *chain = async__interned(origin);
    for (size_t i = 0; i < CHAIN_SITES && chain->sites[i]; i++)
        write_site(writer, indent, chain, i);
    if (chain->is_cut)
        WRITE_LINE(writer, indent, "by a call whose origin was not recorded");
}

static void write_plainly(FILE *out, const char *text)
{
    (void)fputs(text, out);
}

void async__origin_write(origin_id origin, int indent, FILE *out)
{
    async__origin_write_with(origin, indent, out, write_plainly);
}
