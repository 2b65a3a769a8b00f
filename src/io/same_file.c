#include "io/same_file.h"

#include <sys/stat.h>

bool check_not_same_file(const char *input, const char *output, struct error *err)
{
    struct stat from, to;

    if (stat(input, &from) == 0 && stat(output, &to) == 0 && S_ISREG(from.st_mode) &&
        from.st_dev == to.st_dev && from.st_ino == to.st_ino)
        return error_set(err, ERROR_USAGE, "%s is an input; choose another name for the output",
                         output);
    return true;
}
