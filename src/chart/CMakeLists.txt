optional_library(cairo cairo-pdf.h cairo libcairo2-dev)
optional_library(jpeg jpeglib.h jpeg libjpeg-dev)
optional_library(xlsxwriter xlsxwriter.h xlsxwriter libxlsxwriter-dev)
add_layer(dep_cairo dep_jpeg dep_xlsxwriter)
