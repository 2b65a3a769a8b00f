/* Every location that is a URL: buckets, HDFS, History Servers and plain web servers. */
#pragma once

#include "io/location.h"

extern const struct filesystem remote_filesystem;
