if(NOT RECTO_CUDA)
  recto_room(cuda SOURCES absent.cpp USES tensor)
  return()
endif()

recto_room(cuda SOURCES backend.cu USES tensor)
# The static runtime looks for the driver only when it is first called, so the program starts
# on a machine that has none.
target_link_libraries(recto_cuda PRIVATE CUDA::cudart_static)
set_target_properties(recto_cuda PROPERTIES CUDA_RUNTIME_LIBRARY None)
