#include "render/layout.h"

#include "render/literal.h"

/* One object for each dimension of an array, which lists the dimensions before it. */
static struct list levels_of(struct m4 *m4, unsigned rank)
{
    struct list levels = {0};
    for (unsigned i = 0; i < rank; i++) {
        struct object *level = m4_object(m4);
        set_list(level, "outer_levels", "LEVEL", levels);
        list_add(&levels, level);
    }
    return levels;
}

static struct object *member_object(struct m4 *m4, const struct layout *owner,
                                    const struct member *member)
{
    static const char *const kinds[] = {[MEMBER_NUMBER] = "number",
                                        [MEMBER_CALLBACK] = "callback",
                                        [MEMBER_RECORD] = "record",
                                        [MEMBER_EXACT] = "exact"};
    struct object *object = m4_object(m4);
    set_text(object, "owner", format("%zu", owner->number));
    set_text(object, "name", member->name);
    set_text(object, "kind", kinds[member->kind]);
    set_flag(object, "is_whole", !*member->name);
    set_flag(object, "is_counted", member->is_counted);
    set_list(object, "levels", "LEVEL", levels_of(m4, member->rank));
    if (member->kind == MEMBER_RECORD)
        set_text(object, "layout", format("%zu", member->layout->number));
    if (member->kind == MEMBER_EXACT)
        set_text(object, "type", member->type);
    return object;
}

struct object *layout_object(struct m4 *m4, const struct layout *layout)
{
    struct object *object = m4_object(m4);
    struct list members = {0};
    for (size_t i = 0; i < layout->members.count; i++)
        list_add(&members, member_object(m4, layout, layout->members.items[i]));
    set_list(object, "members", "MEMBER", members);
    set_text(object, "number", format("%zu", layout->number));
    set_text(object, "title", literal_of(layout->title));
    set_object(object, "outer", "MEMBER",
               layout->outer ? member_object(m4, layout->outer, layout->within) : NULL);
    if (!layout->outer)
        set_text(object, "type", layout->type);
    set_flag(object, "is_record", layout->room_for_pointer > 0);
    set_text(object, "room_for_pointer", format("%zu", layout->room_for_pointer));
    return object;
}
