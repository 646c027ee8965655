find_package(Catch2 REQUIRED)

add_library(recto_test_support STATIC support/test.cpp)
target_include_directories(recto_test_support PUBLIC .)
target_compile_definitions(recto_test_support
  PUBLIC RECTO_CATCH2_MAJOR=${Catch2_VERSION_MAJOR}
  PRIVATE RECTO_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# Optimising Catch2's macros takes far longer than running them.
target_compile_options(recto_test_support PUBLIC -O0)
if(Catch2_VERSION_MAJOR GREATER_EQUAL 3)
  target_link_libraries(recto_test_support PUBLIC Catch2::Catch2WithMain)
else()
  set(main "${CMAKE_CURRENT_BINARY_DIR}/catch2_main.cpp")
  file(CONFIGURE OUTPUT "${main}" CONTENT "#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n")
  target_sources(recto_test_support PRIVATE "${main}")
  target_link_libraries(recto_test_support PUBLIC Catch2::Catch2)
endif()

# Builds and runs every test program, and shows each one's own summary.
add_custom_target(check USES_TERMINAL
  COMMAND "${CMAKE_CTEST_COMMAND}" --verbose --no-tests=error --parallel 2)

# recto_tests(NAME USES room... SOURCES file...) makes the test program NAME_tests.
function(recto_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;USES")
  add_executable(${name}_tests ${tests_SOURCES})
  list(TRANSFORM tests_USES PREPEND recto_)
  target_link_libraries(${name}_tests PRIVATE recto_test_support ${tests_USES})
  add_test(NAME ${name} COMMAND ${name}_tests)
  add_dependencies(check ${name}_tests)
endfunction()

recto_tests(io USES io SOURCES
  io/arrays_test.cpp io/decode_test.cpp io/input_files_test.cpp io/label_table_test.cpp
  io/model_file_test.cpp io/record_test.cpp io/result_file_test.cpp)
