cmake_minimum_required(VERSION 3.21)
project(recto VERSION 0.1.0 LANGUAGES CXX)

option(RECTO_MINIMAL "Use stb_image as the only image decoder" OFF)
option(RECTO_PYTHON "Build the Python binding" OFF)
option(RECTO_TESTS "Build the C++ tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# A multiply-add that the compiler fuses on one CPU and not on another would change results.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow)

include(cmake/Room.cmake)
add_subdirectory(io)
add_subdirectory(models)
if(RECTO_PYTHON)
  add_subdirectory(tools/python)
endif()
if(RECTO_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
