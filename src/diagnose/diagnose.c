#include "diagnose/diagnose.h"

struct diagnosis diagnose(struct arena *arena, const struct profile *profile)
{
    (void)arena;
    (void)profile;
    return (struct diagnosis){ 0 };
}
