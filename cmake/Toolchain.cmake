set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
# The SDK's folders also go into a shared library.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

# Designated initialisers leave fields at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wnon-virtual-dtor
                    -Wmissing-declarations -Wno-missing-field-initializers)
add_compile_options(-ffile-prefix-map=${PROJECT_SOURCE_DIR}/= -fstack-protector-strong)

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # g++ 12 reports these inside std::string and std::variant for correct code.
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # It takes the sources of a unity build for headers.
  add_compile_options(-Wno-subobject-linkage)
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
    # Otherwise a struct of a few hundred bytes is cleared by `rep stos`, which is slow to start.
    add_compile_options(-mstringop-strategy=libcall)
  endif()
else()
  # clang 19 reports this inside libstdc++ 12's stable_sort. g++ still reports our own uses.
  add_compile_options(-Wno-deprecated-declarations)
endif()

if(KOINE_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  # The coverage that guides the fuzzer, so that it needs no build of its own.
  add_compile_options(-fsanitize=fuzzer-no-link)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
endif()
