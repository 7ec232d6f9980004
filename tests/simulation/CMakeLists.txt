file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(koine_simulation ${sources})
target_link_libraries(koine_simulation PRIVATE koine_test_support)

# The sanitizers make a seed far slower, so the optimised build runs most of them.
if(KOINE_SANITIZE)
  add_test(NAME simulation COMMAND koine_simulation --first 1000001 --seeds 8)
else()
  add_test(NAME simulation COMMAND koine_simulation)
  foreach(sabotage no-sync no-name-sync early-confirm no-copy-forward no-rewind early-marks)
    add_test(NAME simulation_catches_${sabotage} COMMAND koine_simulation --sabotage ${sabotage})
  endforeach()
  # Only a long life writes enough to show whether the disk is given back.
  set(long_lives --seeds 100 --operations 4000)
  add_test(NAME simulation_of_long_lives COMMAND koine_simulation ${long_lives})
  add_test(NAME simulation_catches_no-release
           COMMAND koine_simulation ${long_lives} --sabotage no-release)
endif()
