find_package(GTest CONFIG REQUIRED)

# clang-tidy looks for its settings above each unity file, and those are in the build tree.
configure_file(.clang-tidy .clang-tidy COPYONLY)

add_subdirectory(support)
if(KOINE_SANITIZE)
  add_subdirectory(fuzz)
endif()
add_subdirectory(simulation)
add_subdirectory(probe)
add_subdirectory(contract)

file(GLOB_RECURSE unclaimed_sources CONFIGURE_DEPENDS unit/*.cpp)
if(NOT KOINE_SANITIZE)
  # These count allocations through the sanitizer's hooks.
  list(FILTER unclaimed_sources EXCLUDE REGEX "/allocation_test.cpp$")
endif()

# Makes the program koine_<name>_tests from the tests under FOLDERS of unit/ that no earlier
# program has taken. Each links only what it USES, so that trying one does not build the rest.
function(koine_unit_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;USES")
  list(JOIN arg_FOLDERS "|" folders)
  set(sources ${unclaimed_sources})
  list(FILTER sources INCLUDE REGEX "/tests/unit/(${folders})/")
  if(NOT sources)
    return()
  endif()
  list(REMOVE_ITEM unclaimed_sources ${sources})
  set(unclaimed_sources ${unclaimed_sources} PARENT_SCOPE)
  add_executable(koine_${name}_tests ${sources})
  target_include_directories(koine_${name}_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(koine_${name}_tests PRIVATE ${arg_USES} GTest::gmock_main)
  add_test(NAME ${name} COMMAND koine_${name}_tests --gtest_brief=1)
endfunction()

koine_unit_tests(core FOLDERS base message journal core access faults USES koine_test_fixture)
koine_unit_tests(sqs FOLDERS wire/http wire/sqs doors/sqs USES koine_test_fixture koine_doors_sqs)
koine_unit_tests(logs FOLDERS wire/kafka wire/pulsar wire/websocket doors/kafka doors/pulsar
                 USES koine_test_fixture koine_doors_kafka koine_doors_pulsar)
koine_unit_tests(wire FOLDERS wire USES koine_wire_amqp09 koine_wire_amqp10 koine_wire_bmq
                 koine_wire_resp koine_wire_stomp)
koine_unit_tests(filter FOLDERS filter USES koine_filter koine_wire_amqp09 koine_wire_stomp)
koine_unit_tests(amqp09 FOLDERS doors/amqp09 USES koine_test_fixture koine_doors_amqp09)
koine_unit_tests(bmq FOLDERS doors/bmq USES koine_doors_bmq)
koine_unit_tests(stomp FOLDERS doors/stomp USES koine_test_fixture koine_doors_stomp
                 koine_wire_amqp09)
koine_unit_tests(bench FOLDERS tools/client tools/bench USES koine_tools_bench)
koine_unit_tests(shell FOLDERS tools/shell USES koine_tools_shell)
koine_unit_tests(sdk FOLDERS envelope sdk USES koine_sdk)
koine_unit_tests(server FOLDERS .+ USES koine_test_fixture koine_server)
