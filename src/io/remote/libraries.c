#include "io/remote/libraries.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#if OPENSSL_VERSION_MAJOR >= 3
#define CRYPTO_FILE "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION)
#else
#define CRYPTO_FILE "libcrypto.so." SHLIB_VERSION_NUMBER
#endif

struct function {
    const char *name;
    size_t offset;
};

#define FUNCTION_ROW(name) { #name, offsetof(struct libraries, name) },
static const struct function curl_functions[] = { CURL_FUNCTIONS(FUNCTION_ROW) };
static const struct function crypto_functions[] = { CRYPTO_FUNCTIONS(FUNCTION_ROW) };
static const struct function expat_functions[] = { EXPAT_FUNCTIONS(FUNCTION_ROW) };

static struct libraries loaded;
static struct error failure;
const struct libraries *const lib = &loaded;

static bool load(const char *file, const char *package, const struct function *functions,
                 size_t count)
{
    void *library = dlopen(file, RTLD_LAZY);

    for (size_t i = 0; i < count; i++) {
        void *address = library ? dlsym(library, functions[i].name) : NULL;

        if (!address)
            return error_set(&failure, ERROR_SYSTEM, "URLs need the package %s: %s", package,
                             dlerror());
        memcpy((char *)&loaded + functions[i].offset, &address, sizeof(address));
    }
    return true;
}

static void load_all(void)
{
    if (load("libcurl.so.4", "libcurl4", curl_functions, COUNT_OF(curl_functions)) &&
        load(CRYPTO_FILE, "libssl3", crypto_functions, COUNT_OF(crypto_functions)) &&
        load("libexpat.so.1", "libexpat1", expat_functions, COUNT_OF(expat_functions)) &&
        lib->curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK)
        error_set(&failure, ERROR_SYSTEM, "libcurl cannot start");
}

bool libraries_load(struct error *err)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, load_all);
    if (failure.kind != ERROR_NONE)
        *err = failure;
    return failure.kind == ERROR_NONE;
}
