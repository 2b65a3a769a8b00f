require_library(metis metis.h metis libmetis-dev)
add_layer(dep_metis)
