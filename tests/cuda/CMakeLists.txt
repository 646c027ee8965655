add_library(recto_cuda_checks STATIC checks.cpp)
target_link_libraries(recto_cuda_checks PUBLIC recto_bench recto_test_support)
# Only the header: each program brings its own backend.
target_include_directories(recto_cuda_checks PRIVATE "${PROJECT_BINARY_DIR}/rooms/cuda")

# The source of cuda/, compiled as C++ against our own cuda_runtime.h.
add_library(recto_cuda_stand_in STATIC stand_in/device.cpp stand_in/threads.cpp)
target_include_directories(recto_cuda_stand_in PUBLIC stand_in "${PROJECT_BINARY_DIR}/rooms/cuda")
target_link_libraries(recto_cuda_stand_in PUBLIC recto_tensor)
# Kernels read floats four at a time, through another type.
target_compile_options(recto_cuda_stand_in PUBLIC -fno-strict-aliasing -Wno-unknown-pragmas)
recto_tests(stand_in USES cuda_checks cuda_stand_in SOURCES stand_in_test.cpp)

# For `make test-cuda`.
add_executable(gpu_tests EXCLUDE_FROM_ALL gpu_test.cpp)
target_link_libraries(gpu_tests PRIVATE recto_cuda_checks recto_cuda)
