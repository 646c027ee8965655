recto_room(sheets SOURCES review_sheet.cpp sheet.cpp USES models)

# Compiles a file of the current folder into a target, which includes it as the string NAME.inc.
function(recto_embed_text target file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"html(@text@)html\"\n" @ONLY)
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

recto_embed_text(recto_sheets review_sheet.html)
recto_embed_text(recto_sheets sheet.js)
