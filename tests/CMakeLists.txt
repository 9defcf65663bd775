# One program for each tests/unit/test_*.c.
add_library(skep_unit STATIC unit/unit.c)
skep_warnings(skep_unit)
skep_link_packages(skep_unit cunit)
target_link_libraries(skep_unit PUBLIC skep_server)

file(GLOB suites CONFIGURE_DEPENDS unit/test_*.c)
foreach(source IN LISTS suites)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    skep_warnings(${name})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${name} PRIVATE skep_unit)
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# The end-to-end tests call the storage layer through this program.
add_executable(storage_shell support/storage_shell.c)
skep_warnings(storage_shell)
target_link_libraries(storage_shell PRIVATE skep_common)

# It compares a page of the docs with the dispatch tables.
target_compile_definitions(test_hms_methods PRIVATE SKEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_subdirectory(fuzz)
