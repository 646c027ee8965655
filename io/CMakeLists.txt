recto_room(io SOURCES
  array.cpp checksum.cpp decode.cpp encode.cpp file.cpp image.cpp light_ink.cpp model_file.cpp
  npy.cpp resample.cpp safetensors.cpp utf8.cpp
  codecs/bmp.cpp codecs/chunks.cpp codecs/codecs.cpp codecs/geometry.cpp codecs/gif.cpp codecs/gif_lzw.cpp
  codecs/metadata.cpp codecs/page_builder.cpp codecs/pnm.cpp codecs/stb.cpp codecs/tiff_directory.cpp
  USES tensor)

find_path(STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)
target_include_directories(recto_io SYSTEM PRIVATE "${STB_INCLUDE_DIR}")
target_link_libraries(recto_io PUBLIC nlohmann_json::nlohmann_json PRIVATE PkgConfig::recto_xxhash)

if(RECTO_MINIMAL)
  target_compile_definitions(recto_io PUBLIC RECTO_MINIMAL)
else()
  target_sources(recto_io PRIVATE
    codecs/embedded.cpp codecs/inflate.cpp codecs/jpeg.cpp codecs/jpeg2000.cpp codecs/jpeg2000_check.cpp
    codecs/pdf.cpp codecs/pdf_objects.cpp codecs/pdf_pages.cpp codecs/png.cpp codecs/poppler.cpp
    codecs/read_ahead.cpp codecs/subprocess.cpp codecs/tiff.cpp codecs/tiff_check.cpp
    codecs/tiff_handle.cpp codecs/tiff_pages.cpp codecs/tiff_plane.cpp codecs/webp.cpp)
  target_link_libraries(recto_io PRIVATE PkgConfig::recto_codecs)
endif()
