optional_library(microhttpd microhttpd.h microhttpd libmicrohttpd-dev)
add_layer(dep_microhttpd)
