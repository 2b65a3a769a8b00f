#include "prefetch.h"

#include "hotspot.h"

/* After this JDK, a method id is no longer the address of a pointer to the method. */
enum { LAST_KNOWN_JDK = 25 };
enum { CACHE_LINE_BYTES = 64 };

static struct {
    bool is_known;
    long code, constants, number, holder, ids;
} layout;

void prefetch_prepare(void)
{
    layout.code = hotspot_field_offset("Method", "_constMethod");
    layout.constants = hotspot_field_offset("ConstMethod", "_constants");
    layout.number = hotspot_field_offset("ConstMethod", "_method_idnum");
    layout.holder = hotspot_field_offset("ConstantPool", "_pool_holder");
    layout.ids = hotspot_field_offset("InstanceKlass", "_methods_jmethod_ids");
    layout.is_known = java_major <= LAST_KNOWN_JDK && layout.code >= 0 && layout.constants >= 0 &&
                      layout.number >= 0 && layout.holder >= 0 && layout.ids >= 0;
}

static const char *follow(struct prefetch_list *list, const char *field)
{
    list->lines[list->count++] = field;
    return *(const char *const *)field;
}

/* The same reads that the walk has just made to get from the method to its id. */
void prefetch_note(struct prefetch_list *list, jmethodID id)
{
    enum { FIRST_PAGE_BYTES = 4096 }; /* an id that was given up holds a small number */

    if (!layout.is_known || !id || list->count + PREFETCH_LINES_PER_METHOD > COUNT_OF(list->lines))
        return;

    const char *method = follow(list, (const char *)id);

    if ((uintptr_t)method < FIRST_PAGE_BYTES)
        return;

    const char *code = follow(list, method + layout.code);
    const char *holder = follow(list, follow(list, code + layout.constants) + layout.holder);
    const jmethodID *ids = (const jmethodID *)follow(list, holder + layout.ids);

    list->lines[list->count++] = method + CACHE_LINE_BYTES - 1;
    list->lines[list->count++] = code + layout.number;
    list->lines[list->count++] = ids + 1 + *(const uint16_t *)(code + layout.number);
}
