/* From the host of an HDFS URL to the NameNodes' web addresses, through Hadoop's own settings. */
#pragma once

#include "base/error.h"
#include "io/remote/url.h"

/* Adds `http[s]://host:port` for each NameNode that may be the active one. */
bool namenodes_find(struct arena *arena, struct url url, struct str_list *addresses,
                    struct error *err);
