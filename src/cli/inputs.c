#include "cli/inputs.h"

#include "cli/console.h"
#include "report/join_stacks.h"
#include "report/load.h"

struct profile *load_inputs(const struct str *paths, size_t path_count, bool *all_usable)
{
    struct profile *profile = profile_new();
    size_t usable = 0;

    for (size_t i = 0; i < path_count; i++) {
        struct error err = { 0 };

        if (profile_load(profile, paths[i].data, &err))
            usable++;
        else
            console_error("%s", err.message);
    }
    join_stacks(profile);
    ARRAY_EACH(note, &profile->notes)
        console_warning("%.*s", STR_ARG(*note));
    *all_usable = usable == path_count && !profile->unusable_inputs;
    if (usable)
        return profile;
    profile_free(profile);
    return NULL;
}
