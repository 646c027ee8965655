find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS
  decode.cpp formula.cpp layout.cpp model_file.cpp models.cpp module.cpp notation.cpp padding.cpp)
target_link_libraries(_native PRIVATE recto_api)

if(SKBUILD)
  # A wheel's package holds the program too, which finds the weights beside it.
  set(package "${CMAKE_CURRENT_BINARY_DIR}/package")
  set(into_wheel DESTINATION recto COMPONENT python)
  install(TARGETS _native recto ${into_wheel})
  install(FILES "${package}/_native.pyi" ${into_wheel})
  install(DIRECTORY "${RECTO_WEIGHTS_DIR}" ${into_wheel})
else()
  # The trainers and the tests import the package from the checkout.
  set(package "${CMAKE_CURRENT_SOURCE_DIR}/recto")
  file(CREATE_LINK ../../../models/weights "${package}/weights" SYMBOLIC)
endif()
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")

# Type stubs, for mypy and editors.
add_custom_command(TARGET _native POST_BUILD
  COMMAND "${Python_EXECUTABLE}" -m nanobind.stubgen -q -i "${package}" -m _native
          -o "${package}/_native.pyi")
