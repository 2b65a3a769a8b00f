/* Paths as text. Results in an arena are C strings. */
#pragma once

#include "base/error.h"
#include "base/str.h"

struct str path_name(struct str path);      /* `c.txt` of `a/b/c.txt`, and `b` of `a/b/` */
struct str path_folder(struct str path);    /* `a/b`; `.` when there is none */
struct str path_extension(struct str path); /* `txt`; empty when there is none */
struct str path_join(struct arena *arena, struct str folder, struct str name);
/* From the root, without `.` and `..`. Links are not followed. */
struct str path_absolute(struct arena *arena, struct str path);
/* A name from input, made into one harmless part of a path: no slash, leading dot or control. */
struct str path_safe_name(struct arena *arena, struct str name);

/* The path of a file in lib/flockprof, which is found relative to the running program. */
struct str path_of_agent(struct arena *arena, const char *name);
struct str path_of_program(struct arena *arena);

bool make_folders(const char *path, struct error *err); /* like mkdir -p */
