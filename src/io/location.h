/*
 * Files and folders, wherever they are: a path, `-` for standard input, or a URL. Safe from any
 * thread. An error gives the cause; the caller names the location.
 */
#pragma once

#include "io/source.h"

struct location {
    struct str path; /* a C string that the calls below accept */
    struct str name; /* the last part of the path */
    bool is_folder;
    bool is_stream;                  /* a pipe: it can be read only once */
    int64_t size_bytes, modified_ms; /* INT_NULL when unknown */
};

struct location_list {
    ARRAY_FIELDS(struct location);
};

bool location_stat(struct arena *arena, const char *path, struct location *location,
                   struct error *err);
/* Adds the folder's entries, in order of name. */
bool location_list(struct arena *arena, const char *path, struct location_list *entries,
                   struct error *err);
struct source *location_open(const char *path, struct error *err);
/* The absolute form with a scheme, as in `file:/logs/app-1`, and without credentials. */
struct str location_uri(struct arena *arena, const char *path);

/* For messages: a path as the user wrote it, a URL without credentials, or "standard input". */
struct str location_display_name(struct arena *arena, const char *path);

/* One kind of location. Its calls are those above; `list` may add entries in any order. */
struct filesystem {
    bool (*owns)(const char *path);
    bool (*stat)(struct arena *arena, const char *path, struct location *location,
                 struct error *err);
    bool (*list)(struct arena *arena, const char *path, struct location_list *entries,
                 struct error *err);
    struct source *(*open)(const char *path, struct error *err);
    struct str (*uri)(struct arena *arena, const char *path);
};

extern const struct filesystem local_filesystem;
