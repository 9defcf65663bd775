# What `cmake --install` installs, and the Debian package that `cpack` makes of it.
include(GNUInstallDirs)

set(manual ${CMAKE_CURRENT_BINARY_DIR}/skep.1)
add_custom_command(OUTPUT ${manual} DEPENDS skep COMMAND skep --manual > ${manual})
add_custom_target(manual ALL DEPENDS ${manual})

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME program)
install(TARGETS skep)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES completions/skep.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME skep)
install(FILES completions/skep.fish DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
install(FILES completions/skep.zsh DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions RENAME _skep)
install(FILES ../README.md ../CHANGELOG.md ../CONTRIBUTING.md ../LICENSE TYPE DOC)
install(DIRECTORY ../docs ../examples TYPE DOC)

# Only the package has a service: it makes the user that the unit names.
set(package_only COMPONENT debian EXCLUDE_FROM_ALL)
install(FILES skep.service DESTINATION /lib/systemd/system ${package_only})
install(FILES skep.conf DESTINATION /etc/skep ${package_only})
install(FILES debian/copyright TYPE DOC ${package_only})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The skep authors <skep@example.invalid>" CACHE STRING "The package's maintainer")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "data-lake catalog: Hive Metastore, Glue catalog and crawler")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "skep serves the Apache Hive Metastore and AWS Glue APIs from PostgreSQL, and
crawls folders and S3 prefixes into tables and partitions for engines such as
Spark and Trino. It has a REST API and a web console too.")
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_COMPONENTS_ALL program debian)
set(CPACK_COMPONENTS_GROUPING ALL_COMPONENTS_IN_ONE)
set(CPACK_DEBIAN_FILE_NAME skep.deb)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "adduser, ca-certificates, postgresql (>= 14)")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst postrm prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE
    WORLD_READ WORLD_EXECUTE)
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_SOURCE_DIR}/debian/conform.cmake)
include(CPack)
