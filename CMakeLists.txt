cmake_minimum_required(VERSION 3.25)
project(koine VERSION 0.1.0 LANGUAGES CXX)

option(KOINE_TESTS "Build the unit and simulation tests" OFF)
option(KOINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Folder.cmake)

add_subdirectory(src)

if(KOINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
