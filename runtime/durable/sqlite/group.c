#include "sqlite/group.h"

#include <string.h>

bool async__sqlite_group_add(struct group *group, int64_t position)
{
    group->positions[group->count++] = NUMBER(position);
    return group->count == GROUP_SIZE;
}

bool async__sqlite_group_has(const struct group *group, int64_t position)
{
    for (size_t i = 0; i < group->count; i++)
        if (group->positions[i].number == position)
            return true;
    return false;
}

void async__sqlite_group_update(struct session *session, struct group *group, const char *sql,
                                const struct parameter *parameters, size_t count)
{
    if (!group->count)
        return;
    struct parameter all[GROUP_SIZE + 20];
    memcpy(all, group->positions, sizeof group->positions);
    memcpy(all + GROUP_SIZE, parameters, count * sizeof *parameters);
    async__sqlite_change(session, sql, all, GROUP_SIZE + count);
    *group = (struct group){0};
}
