#include "io/path.h"

#include <errno.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buf.h"
#include "base/utf8.h"

static struct str without_trailing_slashes(struct str path)
{
    while (path.size > 1 && str_strip_suffix(&path, "/"))
        continue;
    return path;
}

struct str path_name(struct str path)
{
    path = without_trailing_slashes(path);

    size_t slash = str_find_last(path, '/');

    return slash == STR_NOT_FOUND ? path : str_skip(path, slash + 1);
}

struct str path_folder(struct str path)
{
    size_t slash = str_find_last(without_trailing_slashes(path), '/');

    return slash == STR_NOT_FOUND ? STR(".") : str_head(path, MAX(slash, 1));
}

struct str path_extension(struct str path)
{
    struct str name = path_name(path);
    size_t dot = str_find_last(name, '.');

    return dot == STR_NOT_FOUND || dot == 0 ? STR("") : str_skip(name, dot + 1);
}

struct str path_join(struct arena *arena, struct str folder, struct str name)
{
    const char *slash = !folder.size || str_ends_with(folder, "/") ? "" : "/";

    return str_format(arena, "%.*s%s%.*s", STR_ARG(folder), slash, STR_ARG(name));
}

static void add_parts(struct buf *out, struct str path)
{
    for (struct str part; str_next_field(&path, '/', &part);) {
        if (str_is(part, "..") && out->size) {
            out->size = str_find_last(buf_str(out), '/');
        } else if (part.size && !str_is(part, ".") && !str_is(part, "..")) {
            buf_add_char(out, '/');
            buf_add(out, part);
        }
    }
}

struct str path_absolute(struct arena *arena, struct str path)
{
    struct buf out = { 0 };
    char working[PATH_MAX];

    if (!str_starts_with(path, "/") && getcwd(working, sizeof(working)))
        add_parts(&out, str_of(working));
    add_parts(&out, path);
    if (!out.size)
        buf_add_char(&out, '/');
    return buf_finish(&out, arena);
}

struct str path_safe_name(struct arena *arena, struct str name)
{
    enum { MAX_NAME_BYTES = 200 }; /* leaves room for suffixes within NAME_MAX */
    struct buf out = { 0 };

    while (name.size && out.size < MAX_NAME_BYTES) {
        uint32_t character = utf8_take(&name);
        bool harmful = character < ' ' || (character >= 0x7f && character < 0xa0) ||
                       character == '/' || character == '\\' || (character == '.' && !out.size);

        utf8_add(&out, harmful ? '_' : character);
    }
    if (!out.size)
        buf_add_char(&out, '_');
    return buf_finish(&out, arena);
}

struct str path_of_program(struct arena *arena)
{
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof(program));

    return str_copy(arena, (struct str){ program, (size_t)MAX(length, 0) });
}

struct str path_of_agent(struct arena *arena, const char *name)
{
    struct str prefix = path_folder(path_folder(path_of_program(arena)));

    return str_format(arena, "%.*s/lib/flockprof/%s", STR_ARG(prefix), name);
}

bool make_folders(const char *path, struct error *err)
{
    int result = mkdir(path, 0777);
    struct stat status;

    if (result != 0 && errno == ENOENT && strchr(path, '/')) {
        struct arena arena = { 0 };
        bool made = make_folders(str_copy(&arena, path_folder(str_of(path))).data, err);

        arena_release(&arena);
        if (!made)
            return false;
        result = mkdir(path, 0777);
    }
    if (result == 0 || (errno == EEXIST && stat(path, &status) == 0 && S_ISDIR(status.st_mode)))
        return true;
    return error_from_errno(err, "cannot create the folder %s", path);
}
