find_package(Threads REQUIRED)
find_package(absl CONFIG REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(simdjson CONFIG REQUIRED)
find_package(spdlog CONFIG REQUIRED)
find_package(tomlplusplus CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl)
pkg_check_modules(edit REQUIRED IMPORTED_TARGET libedit)
pkg_check_modules(isal REQUIRED IMPORTED_TARGET libisal)
# The build of Lua whose errors are C++ exceptions.
pkg_check_modules(lua REQUIRED IMPORTED_TARGET lua5.1-c++)
# Their pkg-config files would bring in the other build.
find_library(lua_bitop lua5.1-bitop REQUIRED)
find_library(lua_cjson lua5.1-cjson REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET liblz4)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(re2 REQUIRED IMPORTED_TARGET re2)
pkg_check_modules(snappy REQUIRED IMPORTED_TARGET snappy)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# These two come with neither a CMake nor a pkg-config file.
find_path(protozero_headers protozero/pbf_reader.hpp REQUIRED)
find_library(wslay wslay REQUIRED)

# The console draws with it. From version 4 on, the plain name is a module.
find_file(chart_js NAMES chart.umd.min.js chart.umd.js chart.min.js
          PATHS /usr/share/javascript/chart.js REQUIRED)
