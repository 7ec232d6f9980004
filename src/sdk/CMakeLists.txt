koine_folder(sdk/transport koine_envelope Threads::Threads)
foreach(part AMQP AMQP10 KAFKA PULSAR REDIS SQS STOMP OTLP POSTGRES SQLITE)
  target_compile_definitions(koine_sdk_transport PUBLIC KOINE_SDK_${part}=$<BOOL:${KOINE_SDK_${part}}>)
endforeach()
koine_folder(sdk/net koine_sdk_transport OpenSSL::SSL)
koine_folder(sdk/memory koine_sdk_transport)
set(parts koine_sdk_memory)

# The operator's commands use it too.
if(KOINE_BROKER OR KOINE_SDK_SQS OR KOINE_SDK_OTLP)
  koine_folder(sdk/http koine_sdk_transport PkgConfig::curl)
endif()

if(KOINE_SDK_AMQP)
  koine_folder(sdk/amqp koine_sdk_net koine_wire_amqp09 PkgConfig::rabbitmq)
  list(APPEND parts koine_sdk_amqp)
endif()

if(KOINE_SDK_AMQP10)
  koine_folder(sdk/amqp10 koine_sdk_net koine_wire_amqp10 koine_proton)
  list(APPEND parts koine_sdk_amqp10)
endif()

if(KOINE_SDK_KAFKA)
  koine_folder(sdk/kafka koine_sdk_transport PkgConfig::rdkafka)
  list(APPEND parts koine_sdk_kafka)
endif()

if(KOINE_SDK_PULSAR)
  koine_folder(sdk/pulsar koine_sdk_net koine_wire_pulsar)
  list(APPEND parts koine_sdk_pulsar)
endif()

if(KOINE_SDK_REDIS)
  koine_folder(sdk/redis koine_sdk_net PkgConfig::hiredis)
  list(APPEND parts koine_sdk_redis)
endif()

if(KOINE_SDK_SQS)
  koine_folder(sdk/sqs koine_sdk_http koine_wire_sqs)
  list(APPEND parts koine_sdk_sqs)
endif()

if(KOINE_SDK_STOMP)
  koine_folder(sdk/stomp koine_sdk_net koine_wire_stomp)
  list(APPEND parts koine_sdk_stomp)
endif()

koine_folder(sdk/schemas koine_sdk_transport OpenSSL::Crypto)
koine_folder(sdk/sql koine_sdk_transport)
koine_folder(sdk/stores koine_sdk_sql)
koine_folder(sdk/tracing koine_sdk_transport)
list(APPEND parts koine_sdk_schemas koine_sdk_stores koine_sdk_tracing)

if(KOINE_SDK_REDIS)
  target_link_libraries(koine_sdk_stores PUBLIC koine_sdk_redis)
endif()

if(KOINE_SDK_POSTGRES)
  koine_folder(sdk/postgres koine_sdk_sql PkgConfig::pq)
  target_link_libraries(koine_sdk_stores PUBLIC koine_sdk_postgres)
endif()

if(KOINE_SDK_SQLITE)
  koine_folder(sdk/sqlite koine_sdk_sql PkgConfig::sqlite)
  target_link_libraries(koine_sdk_stores PUBLIC koine_sdk_sqlite)
endif()

if(KOINE_SDK_OTLP)
  koine_folder(sdk/otlp koine_sdk_http)
  target_link_libraries(koine_sdk_tracing PUBLIC koine_sdk_otlp)
endif()

koine_folder(sdk ${parts})

# What a user's program sees: the public headers, and none of those in src/.
add_library(koine_sdk_public INTERFACE)
target_compile_features(koine_sdk_public INTERFACE cxx_std_20)
target_include_directories(koine_sdk_public INTERFACE ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(koine_sdk_public INTERFACE nlohmann_json::nlohmann_json Threads::Threads
                                                 $<LINK_ONLY:koine_sdk>)
add_library(koine::sdk ALIAS koine_sdk_public)
