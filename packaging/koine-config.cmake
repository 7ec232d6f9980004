include(CMakeFindDependencyMacro)
find_dependency(nlohmann_json CONFIG)
find_dependency(Threads)

include(${CMAKE_CURRENT_LIST_DIR}/koine-targets.cmake)
