cmake_minimum_required(VERSION 3.25)
project(koine VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "One message broker for the clients of many")

option(KOINE_BROKER "Build the program koine, and not only the SDK" ${PROJECT_IS_TOP_LEVEL})
option(KOINE_TESTS "Build the unit and simulation tests" OFF)
option(KOINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/SdkDependencies.cmake)
if(KOINE_BROKER)
  include(cmake/BrokerDependencies.cmake)
endif()
include(cmake/Folder.cmake)
include(cmake/Assets.cmake)

add_subdirectory(src)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(examples EXCLUDE_FROM_ALL)
if(NOT KOINE_SANITIZE)
  add_subdirectory(packaging)
endif()

enable_testing()
if(KOINE_TESTS)
  add_subdirectory(tests)
elseif(KOINE_BROKER)
  # The simulation needs no test framework, so the optimised build can make it when asked.
  add_subdirectory(tests/support EXCLUDE_FROM_ALL)
  add_subdirectory(tests/simulation EXCLUDE_FROM_ALL)
  add_subdirectory(tests/probe EXCLUDE_FROM_ALL)
endif()
