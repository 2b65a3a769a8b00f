#include "table/columns.h"

struct table table_with_columns(struct arena *arena, struct table table, const char *const *names)
{
    struct schema *schema = arena_copy(arena, table.schema, sizeof(*schema));
    ARRAY(struct column) columns = { 0 };

    for (; *names; names++)
        for (size_t i = 0; i < schema->column_count; i++)
            if (strcmp(schema->columns[i].name, *names) == 0)
                *ARRAY_PUSH(arena, &columns) = schema->columns[i];
    schema->columns = columns.items;
    schema->column_count = columns.count;
    table.schema = schema;
    return table;
}
