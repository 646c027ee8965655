find_package(Catch2 REQUIRED)

add_library(recto_test_support STATIC support/test.cpp)
target_include_directories(recto_test_support PUBLIC .)
target_link_libraries(recto_test_support PUBLIC recto_io)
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

# recto_tests(NAME USES room... FOLDERS folder... SOURCES file...) makes the test program NAME_tests.
function(recto_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "FOLDERS;SOURCES;USES")
  list(TRANSFORM tests_FOLDERS APPEND "/*.cpp" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns} ${tests_SOURCES})
  add_executable(${name}_tests ${sources})
  list(TRANSFORM tests_USES PREPEND recto_)
  target_link_libraries(${name}_tests PRIVATE recto_test_support ${tests_USES})
  add_test(NAME ${name} COMMAND ${name}_tests)
  add_dependencies(check ${name}_tests)
endfunction()

recto_tests(io USES io FOLDERS io)

recto_tests(cli USES io tensor FOLDERS cli)
target_compile_definitions(cli_tests PRIVATE RECTO_BUILD_DIR="${PROJECT_BINARY_DIR}"
  $<$<BOOL:${RECTO_SANITIZE}>:RECTO_SANITIZE>)
add_dependencies(cli_tests recto)
recto_tests(formula USES models FOLDERS formula)
recto_tests(layout USES api FOLDERS layout)
recto_tests(adapt USES adapt FOLDERS adapt)

recto_tests(engine USES bench FOLDERS bench networks tensor)
foreach(isa avx2 avx512)
  if(TARGET recto_kernels_${isa})
    add_test(NAME ${isa}_symbols COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" -DISA=${isa}
             "-DOBJECTS=$<TARGET_OBJECTS:recto_kernels_${isa}>"
             -P "${CMAKE_CURRENT_SOURCE_DIR}/tensor/kernel_symbols.cmake")
  endif()
endforeach()

recto_tests(api USES api explain FOLDERS api)

add_executable(example ../examples/cpp/read_formulas.cpp)
target_link_libraries(example PRIVATE recto::api)
target_compile_definitions(example PRIVATE FORMULA_MODEL="${RECTO_WEIGHTS_DIR}/formula.recto")
add_test(NAME example COMMAND example "${PROJECT_SOURCE_DIR}/samples/formulas/symbol.png")
set_tests_properties(example PROPERTIES PASS_REGULAR_EXPRESSION "^.lambda\n$")

add_test(NAME ladder COMMAND ladder --check)
add_dependencies(check example ladder)

add_subdirectory(cuda)

# For `make fuzz`: only Clang links it.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL fuzz/parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE recto_api -fsanitize=fuzzer)
