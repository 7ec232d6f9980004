find_package(GTest CONFIG REQUIRED)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
file(GLOB_RECURSE unit_sources CONFIGURE_DEPENDS unit/*.cpp)

add_executable(koine_unit_tests ${support_sources} ${unit_sources})
target_include_directories(koine_unit_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(koine_unit_tests PRIVATE koine_server koine_tools_bench GTest::gmock_main)
add_test(NAME unit COMMAND koine_unit_tests --gtest_brief=1)
