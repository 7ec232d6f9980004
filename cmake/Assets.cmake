# Makes the library koine_assets, which holds the files that the `http` listener serves.
function(koine_assets)
  set(console ${PROJECT_SOURCE_DIR}/console)
  file(GLOB_RECURSE pages CONFIGURE_DEPENDS RELATIVE ${console}
       ${console}/*.html ${console}/*.css ${console}/*.js ${console}/*.svg)
  list(FILTER pages EXCLUDE REGEX "node_modules/|eslint")
  set(paths /api/v1/openapi.yaml /console/vendor/chart.js)
  set(files ${PROJECT_SOURCE_DIR}/docs/openapi.yaml ${chart_js})
  foreach(page IN LISTS pages)
    list(APPEND paths /console/${page})
    list(APPEND files ${console}/${page})
  endforeach()

  # The assembler reads them, which is much quicker than compiling arrays of their bytes.
  set(number 0)
  foreach(path file IN ZIP_LISTS paths files)
    math(EXPR number "${number} + 1")
    set(name koine_asset_${number})
    string(APPEND blobs
           "asm(R\"(.pushsection .rodata\n${name}: .incbin \"${file}\"\n${name}_end:\n.popsection)\");\n"
           "extern \"C\" const char ${name}[], ${name}_end[];\n")
    string(APPEND entries "    {\"${path}\", {${name}, ${name}_end}},\n")
  endforeach()
  set(source ${CMAKE_CURRENT_BINARY_DIR}/assets.cpp)
  file(CONFIGURE OUTPUT ${source} @ONLY CONTENT [[
#include "admin/assets.h"

@blobs@
std::span<const koine::admin::Asset> koine::admin::assets() {
  static const Asset all[] = {
@entries@  };
  return all;
}
]])

  add_library(koine_assets STATIC ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${files}")
  set_target_properties(koine_assets PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(koine_assets PUBLIC koine_base)
endfunction()
