add_executable(koine_sdk_load sdk_load.cpp)
target_link_libraries(koine_sdk_load PRIVATE koine::sdk)
