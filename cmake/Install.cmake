# The CMake package: find_package(recto), then link to recto::models.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/recto")
configure_package_config_file(cmake/rectoConfig.cmake.in rectoConfig.cmake
  INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(rectoConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(EXPORT rectoTargets NAMESPACE recto:: DESTINATION "${package_folder}")
install(FILES cmake/Dependencies.cmake "${PROJECT_BINARY_DIR}/rectoConfig.cmake"
              "${PROJECT_BINARY_DIR}/rectoConfigVersion.cmake" DESTINATION "${package_folder}")
install(FILES LICENSE TYPE DOC)
