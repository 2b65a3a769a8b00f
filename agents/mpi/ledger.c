#include "ledger.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MEMORY_FILE_CLOSES_ON_EXEC = 1 }; /* old glibc has no memfd_create, nor its flags */

void ledger_open(struct ledger *ledger)
{
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);

    *ledger = (struct ledger){
        .file = descriptor_keep(
            (int)syscall(SYS_memfd_create, "flockprof-mpi", MEMORY_FILE_CLOSES_ON_EXEC)),
        .page_bytes = page_bytes,
        .tallies_per_page = page_bytes / sizeof(struct mpi_tally) - 1,
    };
}

/* The record's padding is as long as it takes for the frame to fill the page exactly. */
static bool frame_page(const struct ledger *ledger, char *page)
{
    size_t tally_bytes = ledger->tallies_per_page * sizeof(struct mpi_tally);
    char *zeros = calloc(1, tally_bytes);
    struct mpi_ledger_record record = { { zeros, 0 }, { zeros, tally_bytes } };
    struct wire_buffer frame = { page, 0, ledger->page_bytes };

    if (zeros && wire_append(&frame, &mpi_ledger_type, &record)) {
        record.padding.size = frame.capacity - frame.size;
        frame.size = 0;
        wire_append(&frame, &mpi_ledger_type, &record);
    }
    free(zeros);
    return frame.size == frame.capacity;
}

/* Writing past the limit on file sizes would raise SIGXFSZ, even in a memory file. */
static bool may_grow_file(const struct ledger *ledger)
{
    struct rlimit limit;

    return ledger->shared_page_count == ledger->page_count && descriptor_is_ours(&ledger->file) &&
           getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
           limit.rlim_cur >= (ledger->page_count + 1) * ledger->page_bytes;
}

static char *new_page(struct ledger *ledger)
{
    size_t size = ledger->page_bytes;
    off_t offset = (off_t)(ledger->page_count * size);
    char *page = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (page == MAP_FAILED)
        return NULL;
    if (!may_grow_file(ledger) || !frame_page(ledger, page) ||
        pwrite(ledger->file.number, page, size, offset) != (ssize_t)size)
        return page;

    char *shared =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, ledger->file.number, offset);

    if (shared == MAP_FAILED)
        return page;
    munmap(page, size);
    ledger->shared_page_count++;
    return shared;
}

struct mpi_tally *ledger_tally(const struct ledger *ledger, size_t index)
{
    struct mpi_tally *page = (struct mpi_tally *)ledger->pages[index / ledger->tallies_per_page];

    return page + 1 + index % ledger->tallies_per_page;
}

struct mpi_tally *ledger_add(struct ledger *ledger, enum mpi_tally_kind kind, int32_t subject)
{
    if (ledger->tally_count == ledger->page_count * ledger->tallies_per_page) {
        char **pages = realloc(ledger->pages, (ledger->page_count + 1) * sizeof(*pages));

        if (!pages)
            return NULL;
        ledger->pages = pages;

        int saved_errno = errno;

        pages[ledger->page_count] = new_page(ledger);
        errno = saved_errno;
        if (!pages[ledger->page_count])
            return NULL;
        ledger->page_count++;
    }

    struct mpi_tally *tally = ledger_tally(ledger, ledger->tally_count++);

    tally->subject = subject;
    tally->kind = kind;
    return tally;
}

void ledger_withdraw(struct ledger *ledger)
{
    for (size_t i = 0; i < ledger->shared_page_count; i++)
        if (mmap(ledger->pages[i], ledger->page_bytes, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == MAP_FAILED)
            return;
    ledger->shared_page_count = 0;
    if (descriptor_is_ours(&ledger->file) && ftruncate(ledger->file.number, 0) == 0)
        close(ledger->file.number);
}
