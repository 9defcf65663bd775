skep_library(skep_common)
skep_link_packages(skep_common gio-2.0 jansson libxxhash)
skep_link_packages(skep_common libcurl expat gnutls)
configure_file(version.h.in version.h)
