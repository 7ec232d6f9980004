# The SDK as a program that the Python tests give orders to.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(koine_probe ${sources})
target_link_libraries(koine_probe PRIVATE koine_sdk)
