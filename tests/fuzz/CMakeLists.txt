# The harnesses, behind the seeded driver or, with SKEP_LIBFUZZER, behind libFuzzer.
file(GLOB harnesses CONFIGURE_DEPENDS harnesses/*.c)
add_executable(skep-fuzz ${harnesses} harness.c $<IF:$<BOOL:${SKEP_LIBFUZZER}>,guided.c,seeded.c>)
skep_warnings(skep-fuzz)
target_link_libraries(skep-fuzz PRIVATE skep_server)
# These two stand between a parser and the network, so the harnesses answer in their place.
target_link_options(skep-fuzz PRIVATE -Wl,--wrap=skep_bucket_call,--wrap=MHD_lookup_connection_value
                    $<$<BOOL:${SKEP_LIBFUZZER}>:-fsanitize=fuzzer>)
if(NOT SKEP_LIBFUZZER)
    # Compiled but not linked, so that every build checks it.
    add_library(skep_fuzz_guided OBJECT guided.c)
    skep_warnings(skep_fuzz_guided)
    target_link_libraries(skep_fuzz_guided PRIVATE skep_common)
endif()
