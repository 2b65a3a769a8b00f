#include "io/lazy_library.h"

#include <dlfcn.h>
#include <string.h>

bool lazy_library_load(const char *file, const char *const *names, void *fields, struct error *err)
{
    void *library = dlopen(file, RTLD_LAZY);

    for (size_t i = 0; names[i]; i++) {
        void *address = library ? dlsym(library, names[i]) : NULL;

        if (!address)
            return error_set(err, ERROR_SYSTEM, "install the package that has %s (%s)", file,
                             dlerror());
        memcpy((char *)fields + i * sizeof(address), &address, sizeof(address));
    }
    return true;
}
