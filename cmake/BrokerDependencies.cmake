# What the program needs beyond the SDK's own libraries.
find_package(absl CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)

pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)
# The build of Lua whose errors are C++ exceptions.
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1-c++)
# Their pkg-config files would bring in the other build.
find_library(lua_bitop lua5.1-bitop REQUIRED)
find_library(lua_cjson lua5.1-cjson REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
# It comes with neither a CMake nor a pkg-config file.
find_library(wslay wslay REQUIRED)

# The console draws with it. From version 4 on, the plain name is a module.
find_file(chart_js NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATHS /usr/share/javascript/chart.js REQUIRED)

koine_require("The broker" curl isal lz4 pq protozero simdjson snappy zlib zstd)
