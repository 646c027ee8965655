find_package(xsimd REQUIRED)

add_executable(ladder EXCLUDE_FROM_ALL convolution.cpp main.cpp multiply.cpp)
target_link_libraries(ladder PRIVATE recto_bench)
# Its headers alone: Debian's target asks for a library, xtl, that does not exist.
target_include_directories(ladder SYSTEM PRIVATE $<TARGET_PROPERTY:xsimd,INTERFACE_INCLUDE_DIRECTORIES>)
set_target_properties(ladder PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
# The rungs are for this CPU alone. The compiler must not climb for them: at -O3 it would
# vectorise and reorder the loops of the lowest.
set(for_this_cpu $<$<NOT:$<BOOL:${CMAKE_CROSSCOMPILING}>>:-march=native>)
set_source_files_properties(convolution.cpp multiply.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-tree-vectorize;-ffp-contract=fast;${for_this_cpu}")
