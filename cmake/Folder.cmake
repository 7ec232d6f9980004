# Makes the library koine_<folder> from the sources directly in src/<folder>, with `/` as `_`.
# The other arguments are the targets that it may use.
function(koine_folder folder)
  string(REPLACE "/" "_" name ${folder})
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cpp)
  if(sources)
    add_library(koine_${name} STATIC ${sources})
    set(scope PUBLIC)
  else()
    add_library(koine_${name} INTERFACE)
    set(scope INTERFACE)
  endif()
  target_include_directories(koine_${name} ${scope} ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(koine_${name} ${scope} ${ARGN})
endfunction()

# Optimises these folders as one. A message passes through dozens of their small functions, and a
# unity build uses up g++'s usual allowance for inlining. It costs a minute at each link.
function(koine_hot_path)
  if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR NOT CMAKE_BUILD_TYPE STREQUAL "Release")
    return()
  endif()
  # Wide copies of structs that have just been filled stall the processor.
  set(options -fno-tree-slp-vectorize --param=inline-unit-growth=150
              --param=max-inline-insns-auto=30 --param=early-inlining-insns=14)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES INTERPROCEDURAL_OPTIMIZATION ON)
    target_compile_options(${target} PRIVATE ${options})
    target_link_options(${target} INTERFACE -flto=auto ${options})
  endforeach()
endfunction()
