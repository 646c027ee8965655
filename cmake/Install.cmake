# The CMake package: find_package(recto), then link to recto::api.
include(CMakePackageConfigHelpers)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/recto")
configure_package_config_file(cmake/rectoConfig.cmake.in rectoConfig.cmake
  INSTALL_DESTINATION "${package_folder}" PATH_VARS CMAKE_INSTALL_DATADIR)
write_basic_package_version_file(rectoConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(EXPORT rectoTargets NAMESPACE recto:: DESTINATION "${package_folder}")
install(FILES cmake/Dependencies.cmake "${PROJECT_BINARY_DIR}/rectoConfig.cmake"
              "${PROJECT_BINARY_DIR}/rectoConfigVersion.cmake" DESTINATION "${package_folder}")

# The documents keep their places in the tree, so that the links between them hold.
install(FILES CHANGELOG.md LICENSE README.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC)
install(DIRECTORY models/weights DESTINATION "${CMAKE_INSTALL_DOCDIR}/models"
        FILES_MATCHING PATTERN "*.md")

# The .deb and the tarball.
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
set(CPACK_PACKAGE_FILE_NAME "recto-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "read printed formulas and sort page layouts")
set(CPACK_PACKAGE_DESCRIPTION "recto reads images of printed formulas as LaTeX, and sorts scanned book
pages by their layout. This package has the program, its two models, and the
libraries and headers of its C++ API.")
set(CPACK_PACKAGE_CONTACT "The recto project")
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS poppler-utils)
include(CPack)
