/*
 * Libraries that are loaded on first use. Linked in the usual way, curl, cairo, microhttpd and the
 * sixty libraries behind them would take longer to load than a log of 30 MB takes to read.
 *
 * List the functions as `#define FUNCTIONS(X) X(name) X(name)`, and call them through a
 * `struct { FUNCTIONS(LAZY_FIELD) }`. Packages learn of each library from packaging/tools.py.
 */
#pragma once

#include "base/error.h"

#define LAZY_FIELD(name) __typeof__(name) *(name);
#define LAZY_NAME(name) #name,
#define LAZY_LOAD(file, FUNCTIONS, first_field, err)                                               \
    lazy_library_load(file, (const char *const[]){ FUNCTIONS(LAZY_NAME) NULL }, first_field, err)

/* Stores the functions' addresses one after the other at `fields`. */
bool lazy_library_load(const char *file, const char *const *names, void *fields, struct error *err);
