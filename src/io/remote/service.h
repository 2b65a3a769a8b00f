/* One kind of server that holds logs. A new kind is one file and one row in remote.c. */
#pragma once

#include "io/location.h"
#include "io/remote/url.h"

#define HISTORY_API "/api/v1/applications"

/*
 * The calls are those of io/location.h. `scratch` is released when the call returns, so whatever
 * is given back may live there: the caller copies it. `stat` gets a file with its path and name.
 */
struct service {
    bool (*owns)(struct url url);
    bool (*stat)(struct arena *scratch, struct url url, struct location *location,
                 struct error *err);
    bool (*list)(struct arena *scratch, struct url url, struct location_list *entries,
                 struct error *err);
    struct source *(*open)(struct arena *scratch, struct url url, struct error *err);
};

extern const struct service bucket_service, webhdfs_service, web_service;
