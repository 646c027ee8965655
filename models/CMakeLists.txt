recto_room(models SOURCES
  checkpoint.cpp field.cpp histogram.cpp sheet.cpp
  formula/accents.cpp formula/atoms.cpp formula/backbone.cpp formula/beam_search.cpp
  formula/blobs.cpp formula/certainty.cpp formula/compare.cpp formula/decoder.cpp
  formula/delimiters.cpp formula/doc2tex_config.cpp formula/encoder.cpp formula/grammar.cpp
  formula/hvt.cpp formula/hvt_architecture.cpp formula/import.cpp formula/ink.cpp
  formula/lexer.cpp formula/lines.cpp formula/math_node.cpp formula/math_table.cpp
  formula/mathml.cpp formula/metrics.cpp formula/notation.cpp formula/numbers.cpp
  formula/padding.cpp formula/panel.cpp formula/parser.cpp formula/pieces.cpp formula/prepare.cpp
  formula/reader.cpp formula/review_sheet.cpp formula/skew.cpp formula/spacing.cpp
  formula/symbols.cpp formula/tidy.cpp formula/vote.cpp formula/words.cpp
  layout/backprop.cpp layout/classes.cpp layout/classifier.cpp layout/convnext.cpp
  layout/cross_validation.cpp layout/fit.cpp layout/fit_plan.cpp layout/head.cpp
  layout/head_fit.cpp layout/import.cpp layout/ink.cpp layout/labelling_sheet.cpp
  layout/learner.cpp layout/metrics.cpp layout/network_fit.cpp layout/otsu.cpp layout/prepare.cpp
  layout/suggest.cpp layout/summary.cpp layout/timm_config.cpp layout/views.cpp
  USES io nn)

# These run once, and are mostly JSON templates, which take far longer to optimise than to run.
set_source_files_properties(formula/doc2tex_config.cpp layout/timm_config.cpp
  PROPERTIES COMPILE_OPTIONS -O0)

# The sheets' HTML and their script are compiled in as strings.
foreach(file formula/review_sheet.html layout/labelling_sheet.html sheet.js)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT ${name}.inc CONTENT "R\"html(@text@)html\"\n" @ONLY)
endforeach()
set_source_files_properties(formula/review_sheet.cpp layout/labelling_sheet.cpp sheet.cpp
  PROPERTIES INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")
