# The fake disk, the hand-stepped workers and a broker made of them. Needs no test framework.
add_library(koine_test_support STATIC fake_disk.cpp fake_inode.cpp test_broker.cpp test_client.cpp)
target_include_directories(koine_test_support PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(koine_test_support PUBLIC koine_access koine_journal_file)

if(KOINE_TESTS)
  add_library(koine_test_fixture STATIC broker_test.cpp log_test.cpp)
  target_link_libraries(koine_test_fixture PUBLIC koine_test_support GTest::gtest)
endif()
