# With RECTO_STATIC, the program needs no shared library. The map says what went into it.
target_link_options(recto PRIVATE -static "LINKER:-Map=${PROJECT_BINARY_DIR}/recto.map")
if(NOT RECTO_MINIMAL)
  target_sources(recto PRIVATE "${PROJECT_SOURCE_DIR}/io/codecs/without_jbig.cpp")
  target_link_libraries(recto PRIVATE PkgConfig::recto_codecs)
endif()
