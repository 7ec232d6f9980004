# One target per folder. A folder includes only folders that are listed above it.
koine_folder(base Boost::headers fmt::fmt OpenSSL::Crypto)
set_source_files_properties(base/version.cpp PROPERTIES
                            COMPILE_DEFINITIONS KOINE_VERSION="${PROJECT_VERSION}")
koine_folder(message koine_base)
koine_folder(wire/amqp09 koine_message)
koine_folder(wire/amqp10 koine_message)
koine_folder(wire/stomp koine_message)
if(KOINE_BROKER OR KOINE_SDK_PULSAR)
  koine_folder(base/packing koine_base PkgConfig::isal PkgConfig::lz4 PkgConfig::snappy
               PkgConfig::zlib PkgConfig::zstd)
  koine_folder(wire/pulsar koine_message koine_base_packing)
  target_include_directories(koine_wire_pulsar SYSTEM PUBLIC ${protozero_headers})
endif()
if(KOINE_BROKER OR KOINE_SDK_SQS)
  koine_folder(wire/sqs koine_message simdjson::simdjson)
endif()
koine_folder(envelope koine_message nlohmann_json::nlohmann_json)
target_include_directories(koine_envelope PUBLIC ${PROJECT_SOURCE_DIR}/include)
add_subdirectory(sdk)

if(NOT KOINE_BROKER)
  return()
endif()

koine_folder(base/log koine_base spdlog::spdlog)
koine_folder(wire/bmq koine_message koine_base_packing nlohmann_json::nlohmann_json)
koine_folder(wire/kafka koine_message koine_base_packing)
koine_folder(wire/resp koine_message)
koine_folder(wire/http koine_base)
koine_folder(wire/websocket koine_base ${wslay})
koine_folder(filter koine_message)
koine_folder(journal koine_base_log koine_base_packing)
koine_folder(journal/file koine_journal)
koine_folder(journal/postgres koine_journal PkgConfig::pq)
koine_folder(core/keys koine_base absl::btree)
koine_folder(core koine_core_keys koine_envelope koine_filter koine_journal absl::btree PkgConfig::re2)
koine_folder(access koine_core koine_envelope koine_wire_http koine_wire_websocket OpenSSL::Crypto
             nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::sodium)
koine_folder(doors/amqp09 koine_access koine_wire_amqp09)
koine_folder(doors/amqp10/engine koine_access koine_wire_amqp10)
koine_folder(doors/amqp10/service_bus koine_doors_amqp10_engine)
koine_folder(doors/amqp10 koine_doors_amqp10_service_bus)
koine_folder(doors/bmq koine_access koine_wire_bmq)
koine_folder(doors/kafka koine_access koine_wire_kafka)
koine_folder(doors/pulsar koine_access koine_wire_pulsar)
koine_folder(doors/pulsar/web koine_doors_pulsar nlohmann_json::nlohmann_json)
koine_folder(doors/redis/lua koine_wire_resp ${lua_bitop} ${lua_cjson} PkgConfig::lua)
koine_folder(doors/redis koine_access koine_doors_redis_lua)
koine_folder(doors/sqs koine_access koine_wire_sqs)
koine_folder(doors/stomp koine_access koine_wire_stomp)
koine_folder(admin/calls koine_access nlohmann_json::nlohmann_json)
koine_folder(admin/catalog koine_admin_calls koine_doors_amqp10_service_bus koine_doors_bmq
             PkgConfig::re2)
koine_folder(admin/api koine_admin_calls koine_wire_amqp09 PkgConfig::prometheus)
koine_folder(admin/rabbitmq koine_admin_catalog koine_doors_amqp09 PkgConfig::re2)
koine_assets()
koine_folder(admin koine_admin_api koine_admin_rabbitmq koine_assets koine_doors_stomp)
koine_folder(server koine_admin koine_journal_file koine_journal_postgres koine_doors_amqp09 koine_doors_amqp10 koine_doors_bmq
             koine_doors_kafka koine_doors_pulsar_web koine_doors_redis koine_doors_sqs koine_doors_stomp
             koine_envelope Threads::Threads nlohmann_json::nlohmann_json OpenSSL::SSL PkgConfig::re2
             tomlplusplus::tomlplusplus)
koine_folder(tools/client koine_base nlohmann_json::nlohmann_json)
koine_folder(tools/bench koine_tools_client koine_wire_amqp09 koine_wire_amqp10 koine_wire_bmq
             koine_wire_http koine_wire_kafka koine_wire_pulsar koine_wire_resp koine_wire_sqs
             koine_wire_stomp Threads::Threads nlohmann_json::nlohmann_json)
koine_folder(tools/data koine_core koine_journal_file koine_journal_postgres koine_doors_amqp09
             koine_wire_amqp10 koine_wire_stomp koine_wire_bmq koine_wire_kafka koine_wire_pulsar
             koine_wire_sqs nlohmann_json::nlohmann_json)
koine_folder(tools/jobs koine_tools_client koine_sdk)
koine_folder(tools/operate koine_tools_client koine_sdk_http)
koine_folder(tools/shell koine_tools_client koine_envelope koine_filter koine_wire_bmq
             PkgConfig::edit nlohmann_json::nlohmann_json)

koine_hot_path(koine_core koine_access koine_doors_amqp09)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(koine ${cli_sources})
target_link_libraries(koine PRIVATE koine_server koine_tools_bench koine_tools_data koine_tools_jobs
                      koine_tools_operate koine_tools_shell CLI11::CLI11)
# Drops the libraries that cli/late_libraries.cpp stands in for.
target_link_options(koine PRIVATE LINKER:--as-needed)
target_link_options(koine PRIVATE LINKER:-z,relro,-z,now)
# Under this name the program is the shell.
add_custom_command(TARGET koine POST_BUILD
                   COMMAND ${CMAKE_COMMAND} -E create_symlink koine
                           $<TARGET_FILE_DIR:koine>/bmqtool)
