#include "io/scratch.h"

#include <unistd.h>

#include "io/output.h"

bool scratch_copy(struct arena *arena, struct source *source, struct scratch_copy *copy,
                  struct error *err)
{
    int descriptor = source ? open_scratch_file(err) : -1;
    bool ok = descriptor >= 0;
    char buffer[1 << 16];

    for (size_t count = 1; ok && count;)
        ok = source_read(source, buffer, sizeof(buffer), &count, err) &&
             (write_fully(descriptor, (struct str){ buffer, count }) ||
              error_from_errno(err, "cannot keep a temporary copy (set TMPDIR to move it)"));
    source_close(source);
    if (ok)
        *copy =
            (struct scratch_copy){ descriptor, str_format(arena, "/proc/self/fd/%d", descriptor) };
    else if (descriptor >= 0)
        close(descriptor);
    return ok;
}
