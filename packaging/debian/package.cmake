# Two packages: koine, and libkoine-dev with the SDK.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Koine maintainers")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
# So that by_prefix.cmake sees the prefix of the machine that installs the package.
set(CPACK_SET_DESTDIR ON)
set(CPACK_INSTALL_PREFIX /usr)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_DEBIAN_BROKER_PACKAGE_NAME koine)
set(CPACK_DEBIAN_BROKER_PACKAGE_SECTION net)
set(CPACK_DEBIAN_BROKER_DESCRIPTION
    "The unmodified clients of RabbitMQ, Artemis, Service Bus, SQS, Redis, Kafka,
Pulsar and BlazingMQ connect to it. A message that comes in by one protocol
can leave by any other.")
# dpkg-shlibdeps cannot see the two libraries that are loaded when first used.
set(CPACK_DEBIAN_BROKER_PACKAGE_DEPENDS "adduser, libcurl4 (>= 7.75) | libcurl4t64, libpq5 (>= 14)")
file(GLOB CPACK_DEBIAN_BROKER_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/broker/*)

set(CPACK_DEBIAN_SDK_PACKAGE_NAME libkoine-dev)
set(CPACK_DEBIAN_SDK_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_SDK_DESCRIPTION
    "The C++ SDK, which publishes and runs BabelQueue jobs over Koine or another
broker: its library, its headers and its CMake package.")
set(CPACK_DEBIAN_SDK_PACKAGE_DEPENDS nlohmann-json3-dev)

include(CPack)
