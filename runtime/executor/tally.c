#include "executor/tally.h"

static void count_origin(struct tally *tally, uint32_t row, origin_id origin)
{
    size_t others = 0;
    for (size_t i = 0; i < TALLIED_ORIGINS && others < ORIGINS_OF_FUNCTION; i++) {
        struct tallied_origin *entry = &tally->origins[i];
        if (!entry->origin)
            *entry = (struct tallied_origin){origin, row, 0};
        if (entry->origin == origin && entry->row == row) {
            entry->calls++;
            return;
        }
        others += entry->row == row;
    }
}

void async__tally_add(struct tally *tally, const struct async_function *function, origin_id origin)
{
    uint32_t row = 0;
    while (row < TALLIED_FUNCTIONS && tally->functions[row] && tally->functions[row] != function)
        row++;
    if (row < TALLIED_FUNCTIONS)
        tally->functions[row] = function;
    tally->calls[row]++;
    if (origin && row < TALLIED_FUNCTIONS)
        count_origin(tally, row, origin);
}

static void write_origins(const struct tally *tally, size_t row, FILE *out)
{
    size_t shown = 0;
    for (size_t i = 0; i < TALLIED_ORIGINS && tally->origins[i].origin; i++) {
        const struct tallied_origin *entry = &tally->origins[i];
        if (entry->row != row)
            continue;
        bool is_all = entry->calls == tally->calls[row];
        if (!is_all)
            (void)fprintf(out, "    %zu of them:\n", entry->calls);
        async__origin_write(entry->origin, is_all ? 4 : 6, out);
        shown += entry->calls;
    }
    if (shown && shown < tally->calls[row])
        (void)fprintf(out, "    %zu of them came from elsewhere\n", tally->calls[row] - shown);
}

void async__tally_write(const struct tally *tally, const char *label, FILE *out)
{
    for (size_t i = 0; i <= TALLIED_FUNCTIONS && tally->calls[i]; i++) {
        (void)fprintf(out, "  %s: %zu x %s\n", label, tally->calls[i],
                      i < TALLIED_FUNCTIONS ? tally->functions[i]->name : "other functions");
        write_origins(tally, i, out);
    }
}
