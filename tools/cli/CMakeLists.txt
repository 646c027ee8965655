find_package(CLI11 2 REQUIRED)

add_executable(recto
  arguments.cpp engine.cpp eval.cpp fit.cpp formula.cpp heap.cpp import.cpp info.cpp layout.cpp main.cpp
  progress.cpp records.cpp report.cpp selftest.cpp suggest.cpp trace.cpp
  completion.cpp explain.cpp manual.cpp)
target_link_libraries(recto PRIVATE recto_api recto_bench recto_explain CLI11::CLI11)
set_target_properties(recto PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# These run once, and optimising their templates would take a good part of the build.
set_source_files_properties(arguments.cpp completion.cpp eval.cpp info.cpp manual.cpp report.cpp
  selftest.cpp PROPERTIES COMPILE_OPTIONS -O0)

# The program finds the shipped models relative to itself: in the build tree through a link, and
# once installed under the same prefix.
file(REAL_PATH "${PROJECT_BINARY_DIR}" build_tree)
file(REAL_PATH "${PROJECT_SOURCE_DIR}" source_tree)
file(RELATIVE_PATH weights "${build_tree}" "${source_tree}/models/weights")
file(CREATE_LINK "${weights}" "${build_tree}/weights" SYMBOLIC)
file(RELATIVE_PATH installed_weights "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/recto")

target_compile_definitions(recto PRIVATE
  RECTO_VERSION="${PROJECT_VERSION}"
  RECTO_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}"
  RECTO_WEIGHTS_FROM_PROGRAM="${installed_weights}")

install(TARGETS recto)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/models/weights/" DESTINATION "${CMAKE_INSTALL_DATADIR}/recto")
