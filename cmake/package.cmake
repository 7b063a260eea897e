# `cmake --install`, and the Debian package that `cpack` makes of the same files.
include(GNUInstallDirs)

# The man page and the completions come from the binary's own table of commands.
foreach(entry IN ITEMS
    "man;${CMAKE_INSTALL_MANDIR}/man1;mkfan.1"
    "bash;${CMAKE_INSTALL_DATADIR}/bash-completion/completions;mkfan"
    "zsh;${CMAKE_INSTALL_DATADIR}/zsh/vendor-completions;_mkfan"
    "fish;${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d;mkfan.fish")
  list(POP_FRONT entry kind folder name)
  set(generated ${PROJECT_BINARY_DIR}/generated.${kind})
  install(CODE "execute_process(COMMAND \"$<TARGET_FILE:mkfan>\" generate ${kind}
                                OUTPUT_FILE \"${generated}\" COMMAND_ERROR_IS_FATAL ANY)")
  install(FILES ${generated} DESTINATION ${folder} RENAME ${name})
endforeach()

install(TARGETS mkfan)
install(DIRECTORY machines/examples DESTINATION ${CMAKE_INSTALL_DATADIR}/mkfan PATTERN .env EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md TYPE DOC OPTIONAL)
install(FILES NOTICE TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The mkfan authors")
set(CPACK_PACKAGE_DESCRIPTION
    "mkfan runs mklang machines over large lists of model calls, on one computer
or a cluster. It stores every reply, keeps to cost caps and rate limits, and
resumes a run that was stopped.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What dpkg-shlibdeps cannot see: providers are reached over HTTPS, and a cluster needs a server.
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "nats-server, poppler-utils")
include(CPack)
