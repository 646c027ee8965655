find_package(CLI11 2 REQUIRED)

add_executable(recto
  arguments.cpp completion.cpp config.cpp explain.cpp fit.cpp formula.cpp heap.cpp
  import.cpp info.cpp jobs.cpp layout.cpp main.cpp manual.cpp progress.cpp records.cpp report.cpp
  selftest.cpp suggest.cpp tasks.cpp trace.cpp)
target_link_libraries(recto PRIVATE recto_adapt recto_bench recto_explain CLI11::CLI11)
if(NOT RECTO_MINIMAL)
  pkg_check_modules(recto_yaml REQUIRED IMPORTED_TARGET yaml-0.1)
  target_link_libraries(recto PRIVATE PkgConfig::recto_yaml)
endif()
set_target_properties(recto PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# These run once, and optimising their templates would take a good part of the build.
set_source_files_properties(completion.cpp config.cpp info.cpp manual.cpp report.cpp
  selftest.cpp PROPERTIES COMPILE_OPTIONS -O0)
# Unoptimised, the table of options would add a tenth to the time to the first answer.
set_source_files_properties(arguments.cpp PROPERTIES COMPILE_OPTIONS $<IF:$<BOOL:${RECTO_SANITIZE}>,-O0,-O1>)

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

# The program writes its own manual page and completion scripts.
function(install_printed path)
  set(file "${CMAKE_CURRENT_BINARY_DIR}/printed/${path}")
  cmake_path(GET path PARENT_PATH folder)
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/printed/${folder}")
  add_custom_command(TARGET recto POST_BUILD COMMAND recto ${ARGN} > "${file}" VERBATIM)
  install(FILES "${file}" DESTINATION "${CMAKE_INSTALL_DATADIR}/${folder}")
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  install_printed(man/man1/recto.1 manual)
  install_printed(bash-completion/completions/recto completion bash)
  install_printed(fish/vendor_completions.d/recto.fish completion fish)
  # Zsh looks in the first under /usr/local, and Debian's in the second under /usr.
  install_printed(zsh/site-functions/_recto completion zsh)
  install_printed(zsh/vendor-completions/_recto completion zsh)
endif()
