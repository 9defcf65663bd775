# cpack runs this on the staged files, to put them where and how Debian's policy wants them.
file(GLOB share ${CPACK_TEMPORARY_DIRECTORY}/*/usr/share)
set(doc ${share}/doc/skep)

file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
file(REMOVE ${doc}/LICENSE)

string(TIMESTAMP date "%a, %d %b %Y %H:%M:%S +0000" UTC)
file(WRITE ${doc}/changelog "skep (${CPACK_PACKAGE_VERSION}) stable; urgency=medium\n\n"
                            "  * The changes are in CHANGELOG.md.\n\n -- ${CPACK_PACKAGE_CONTACT}  ${date}\n")
file(CHMOD ${doc}/changelog PERMISSIONS OWNER_READ OWNER_WRITE GROUP_READ WORLD_READ)
execute_process(COMMAND gzip -9n ${doc}/changelog ${share}/man/man1/skep.1 COMMAND_ERROR_IS_FATAL ANY)
