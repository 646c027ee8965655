recto_room(io SOURCES
  array.cpp file.cpp image.cpp model_file.cpp npy.cpp resample.cpp safetensors.cpp)

find_package(nlohmann_json 3.9 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(xxhash REQUIRED libxxhash>=0.8)
target_link_libraries(recto_io PUBLIC nlohmann_json::nlohmann_json PRIVATE ${xxhash_LINK_LIBRARIES})
target_include_directories(recto_io SYSTEM PRIVATE ${xxhash_INCLUDE_DIRS})
