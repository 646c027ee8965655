# What the libraries link to. The installed CMake package includes this file too.
find_package(nlohmann_json 3.9 REQUIRED)
find_package(OpenMP REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(recto_xxhash REQUIRED IMPORTED_TARGET libxxhash>=0.8)
if(NOT RECTO_MINIMAL)
  pkg_check_modules(recto_codecs REQUIRED IMPORTED_TARGET
                    libjpeg libopenjp2>=2.5 libpng libtiff-4>=4.5 libwebp zlib)
endif()
if(RECTO_CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
endif()
