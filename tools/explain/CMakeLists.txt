# A page carries its own scripts, and the source files that it links to.
set(embedded
  models/formula/backbone.cpp nn/beam_search.cpp models/formula/decoder.cpp
  models/formula/encoder.cpp models/formula/grammar.cpp models/formula/prepare.cpp
  models/formula/tidy.cpp models/layout/classes.cpp models/layout/convnext.cpp nn/convnext.cpp
  models/layout/otsu.cpp models/layout/prepare.cpp tensor/reference.cpp
  tools/explain/evidence.cpp tools/train/recto_train/layout/augment.py)
foreach(name page.html page.css page.js formula.html formula.js player.js layout.html layout.js)
  list(APPEND embedded tools/explain/web/${name})
endforeach()
list(TRANSFORM embedded PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE embedded_paths)
add_custom_command(OUTPUT embedded.cpp VERBATIM
  COMMAND "${CMAKE_COMMAND}" "-DROOT=${PROJECT_SOURCE_DIR}" "-DFILES=${embedded}"
          -P "${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake"
  DEPENDS embed.cmake ${embedded_paths})

recto_room(explain SOURCES
  decoding.cpp evidence.cpp formula.cpp layout.cpp page.cpp pictures.cpp ranking.cpp
  "${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp" USES sheets)
# These are mostly JSON templates, which take far longer to optimise than to run.
set_source_files_properties(formula.cpp layout.cpp page.cpp PROPERTIES COMPILE_OPTIONS -O0)
