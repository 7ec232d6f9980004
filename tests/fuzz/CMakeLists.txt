add_executable(koine_fuzz main.cpp amqp10_targets.cpp bmq_targets.cpp door_targets.cpp filter_targets.cpp
               kafka_targets.cpp lua_targets.cpp pulsar_targets.cpp resp_targets.cpp
               shell_targets.cpp sqs_targets.cpp storage_targets.cpp wire_targets.cpp
               envelope_targets.cpp admin_targets.cpp)
target_link_libraries(koine_fuzz PRIVATE koine_test_support koine_doors_amqp09 koine_doors_amqp10
                      koine_doors_bmq koine_doors_kafka koine_doors_pulsar_web koine_doors_redis
                      koine_doors_sqs koine_admin koine_filter koine_tools_data koine_tools_shell)
target_link_options(koine_fuzz PRIVATE -fsanitize=fuzzer)

# A short run of each of the other arguments, from its seeds alone and with a fixed random seed.
function(koine_fuzz_tests runs)
  foreach(target IN LISTS ARGN)
    add_test(NAME fuzz_${target}
             COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/short_run $<TARGET_FILE:koine_fuzz>
                     ${target} ${runs})
  endforeach()
endfunction()

koine_fuzz_tests(10000 amqp_frames amqp_methods amqp_tables amqp_properties stomp_heads records
                 index_pages stored_messages)
koine_fuzz_tests(10000 expressions selectors rules amqp10_values amqp10_messages)
koine_fuzz_tests(3000 stomp_frames bmq_control bmq_data export_lines shell_lines)
koine_fuzz_tests(10000 resp_requests redis_globs json_scanner envelopes)
koine_fuzz_tests(2000 lua_msgpack lua_json lua_struct lua_patterns lua_scripts)
koine_fuzz_tests(5000 http_requests sqs_json sqs_query sqs_signatures sqs_heads)
koine_fuzz_tests(5000 decompressor kafka_records kafka_heads pulsar_messages websocket_frames)
koine_fuzz_tests(300 kafka_door pulsar_door pulsar_web_door websocket_door admin_door)
koine_fuzz_tests(300 amqp_door amqp10_door bmq_door redis_door sqs_door stomp_door recovery)
