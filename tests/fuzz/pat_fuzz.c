/* The input as PAT's config, and as each of a node's instrument files. */
#include <sys/mman.h>
#include <unistd.h>

#include "cli/pat_config.h"
#include "host/pat/results.h"
#include "io/output.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct str input = { (const char *)data, size };
    struct profile *profile = profile_new();
    int file = memfd_create("input", MFD_CLOEXEC);
    const char *path = str_format(&profile->arena, "/proc/self/fd/%d", file).data;
    struct pat_node_files files = { 0 };
    struct pat_config config;
    struct error err = { 0 };

    if (!write_fully(file, input))
        abort();
    if (!str_contains(input, "*")) /* a pattern in CMD_PATH would search this machine */
        pat_config_read(&profile->arena, path, &config, &err);
    for (enum instrument instrument = 0; instrument < INSTRUMENT_COUNT; instrument++)
        files.paths[instrument] = path;
    pat_load_node(profile, &files, 1);
    close(file);
    profile_free(profile);
    return 0;
}
