# Needs PostgreSQL, so tests/interop/test_journal_contract.py runs it.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(koine_contract ${sources})
target_link_libraries(koine_contract PRIVATE koine_test_support koine_journal_postgres
                      GTest::gmock_main)
