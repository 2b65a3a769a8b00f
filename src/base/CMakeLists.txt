require_library(xxhash xxhash.h xxhash libxxhash-dev)
add_layer(dep_xxhash Threads::Threads m stdc++)
