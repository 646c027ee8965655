recto_room(tensor SOURCES
  arena.cpp attention.cpp backend.cpp convolution.cpp cpu.cpp cpu_backend.cpp host_backend.cpp
  integer_filter.cpp math.cpp memory.cpp multiply.cpp profile.cpp reference.cpp team.cpp tensor.cpp
  thread_count.cpp winograd.cpp)

find_package(xsimd REQUIRED)
target_link_libraries(recto_tensor PRIVATE OpenMP::OpenMP_CXX)

# Compiles the kernels into the namespace recto::ISA. They are optimised in every build type: a
# library function left out of line would be shared with code for other CPUs by the linker.
function(recto_kernels isa)
  string(TOUPPER ${isa} upper)
  add_library(recto_kernels_${isa} OBJECT kernels/integer.cpp kernels/kernels.cpp)
  target_include_directories(recto_kernels_${isa} PRIVATE "${PROJECT_BINARY_DIR}/rooms/tensor")
  target_link_libraries(recto_kernels_${isa} PRIVATE xsimd)
  target_compile_definitions(recto_kernels_${isa} PRIVATE RECTO_ISA_${upper})
  target_compile_options(recto_kernels_${isa} PRIVATE -O3 -fno-math-errno ${ARGN})
  if(RECTO_SANITIZE)
    # Watching the scope of every unrolled temporary takes many minutes to compile.
    target_compile_options(recto_kernels_${isa} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
  target_sources(recto_tensor PRIVATE $<TARGET_OBJECTS:recto_kernels_${isa}>)
  set_property(SOURCE cpu.cpp APPEND PROPERTY COMPILE_DEFINITIONS RECTO_HAS_${upper})
endfunction()

recto_kernels(scalar)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  recto_kernels(avx2 -mavx2 -mfma)
  recto_kernels(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl -mfma)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  recto_kernels(neon)
  set_property(SOURCE kernels/integer.cpp PROPERTY COMPILE_OPTIONS
               $<$<STREQUAL:$<TARGET_PROPERTY:NAME>,recto_kernels_neon>:-march=armv8.2-a+dotprod>)
endif()
