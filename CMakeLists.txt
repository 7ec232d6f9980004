cmake_minimum_required(VERSION 3.25)
project(koine VERSION 0.1.0 LANGUAGES CXX)

option(KOINE_TESTS "Build the unit and simulation tests" OFF)
option(KOINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/SdkDependencies.cmake)
include(cmake/Folder.cmake)
include(cmake/Assets.cmake)

add_subdirectory(src)
add_subdirectory(bench EXCLUDE_FROM_ALL)
add_subdirectory(examples EXCLUDE_FROM_ALL)

enable_testing()
if(KOINE_TESTS)
  add_subdirectory(tests)
else()
  # The simulation needs no test framework, so the optimised build can make it when asked.
  add_subdirectory(tests/support EXCLUDE_FROM_ALL)
  add_subdirectory(tests/simulation EXCLUDE_FROM_ALL)
  add_subdirectory(tests/probe EXCLUDE_FROM_ALL)
endif()
