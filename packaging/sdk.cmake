# The installed SDK is one shared library, so that a program needs none of the transports' headers.
get_directory_property(folders DIRECTORY ${PROJECT_SOURCE_DIR}/src/sdk BUILDSYSTEM_TARGETS)
list(REMOVE_ITEM folders koine_sdk_public)
list(APPEND folders koine_envelope)
list(TRANSFORM folders REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(koine_shared_sdk SHARED ${objects})
target_link_libraries(koine_shared_sdk PUBLIC nlohmann_json::nlohmann_json Threads::Threads
                                       PRIVATE ${folders})
target_link_options(koine_shared_sdk PRIVATE LINKER:--as-needed,--no-undefined,-z,relro,-z,now)
target_compile_features(koine_shared_sdk PUBLIC cxx_std_20)
# Releases keep the source compatible, but not the binary.
set_target_properties(koine_shared_sdk PROPERTIES OUTPUT_NAME koine EXPORT_NAME sdk
                      SOVERSION ${PROJECT_VERSION} LINKER_LANGUAGE CXX)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(koine-config-version.cmake COMPATIBILITY AnyNewerVersion)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/koine)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME sdk)
install(TARGETS koine_shared_sdk EXPORT koine-targets
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(EXPORT koine-targets NAMESPACE koine:: DESTINATION ${package_folder})
install(FILES koine-config.cmake ${CMAKE_CURRENT_BINARY_DIR}/koine-config-version.cmake
        DESTINATION ${package_folder})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/koine TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE RENAME copyright
        DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/libkoine-dev)
