find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NB_SUPPRESS_WARNINGS module.cpp decode.cpp model_file.cpp formula.cpp layout.cpp)
target_link_libraries(_native PRIVATE recto_models)
# The trainers import the package from the checkout.
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/recto")
# Type stubs, for mypy and editors.
add_custom_command(TARGET _native POST_BUILD
  COMMAND "${Python_EXECUTABLE}" -m nanobind.stubgen -q -i . -m recto._native -o recto/_native.pyi
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
