# The program, and what a system needs to run it as a service.
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME broker)
set(share ${CMAKE_INSTALL_DATAROOTDIR})

install(TARGETS koine)
install(FILES ${PROJECT_BINARY_DIR}/bmqtool TYPE BIN)

add_custom_command(OUTPUT koine.1 DEPENDS koine COMMAND koine manual > koine.1)
add_custom_target(koine_manual ALL DEPENDS koine.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/koine.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

install(FILES completions/koine.bash RENAME koine DESTINATION ${share}/bash-completion/completions)
install(FILES completions/koine.fish DESTINATION ${share}/fish/vendor_completions.d)

install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

install(FILES systemd/sysusers.conf RENAME koine.conf DESTINATION lib/sysusers.d)
configure_file(by_prefix.cmake.in by_prefix.cmake @ONLY)
install(SCRIPT ${CMAKE_CURRENT_BINARY_DIR}/by_prefix.cmake)
