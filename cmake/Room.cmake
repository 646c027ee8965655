# recto_room(NAME SOURCES file... [USES room...])
#
# Makes the current folder the library recto_NAME, with headers under "recto/NAME/". Each room has
# an include root of its own, so including a room that is not in USES fails to compile.
function(recto_room name)
  cmake_parse_arguments(PARSE_ARGV 1 room "" "" "SOURCES;USES")
  set(root "${PROJECT_BINARY_DIR}/rooms/${name}")
  file(MAKE_DIRECTORY "${root}/recto")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/recto/${name}" SYMBOLIC)
  add_library(recto_${name} STATIC ${room_SOURCES})
  target_include_directories(recto_${name} PUBLIC "$<BUILD_INTERFACE:${root}>")
  list(TRANSFORM room_USES PREPEND recto_)
  target_link_libraries(recto_${name} PUBLIC ${room_USES})
  target_compile_features(recto_${name} PUBLIC cxx_std_20)

  add_library(recto::${name} ALIAS recto_${name})
  set_target_properties(recto_${name} PROPERTIES EXPORT_NAME ${name})
  if(NOT PROJECT_IS_TOP_LEVEL)
    return()
  endif()
  install(TARGETS recto_${name} EXPORT rectoTargets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
  install(DIRECTORY ./ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/recto/${name}"
          FILES_MATCHING PATTERN "*.h" REGEX "/(ladder|web|weights)$" EXCLUDE)
endfunction()
