recto_room(models SOURCES
  checkpoint.cpp field.cpp histogram.cpp
  formula/accents.cpp formula/atoms.cpp formula/backbone.cpp formula/blobs.cpp
  formula/certainty.cpp formula/compare.cpp formula/decoder.cpp formula/delimiters.cpp
  formula/doc2tex_config.cpp formula/encoder.cpp formula/frame.cpp formula/grammar.cpp
  formula/hvt.cpp formula/hvt_architecture.cpp formula/import.cpp formula/ink.cpp
  formula/lexer.cpp formula/lines.cpp formula/math_node.cpp formula/math_table.cpp
  formula/mathml.cpp formula/metrics.cpp formula/notation.cpp formula/numbers.cpp
  formula/padding.cpp formula/parser.cpp formula/pieces.cpp formula/prepare.cpp formula/reader.cpp
  formula/skew.cpp formula/spacing.cpp formula/symbols.cpp formula/tidy.cpp formula/vote.cpp
  formula/words.cpp
  layout/classes.cpp layout/classifier.cpp layout/convnext.cpp layout/import.cpp layout/ink.cpp
  layout/metrics.cpp layout/otsu.cpp layout/prepare.cpp layout/timm_config.cpp layout/views.cpp
  USES io nn)

# These run once, and are mostly JSON templates, which take far longer to optimise than to run.
set_source_files_properties(formula/doc2tex_config.cpp layout/timm_config.cpp
  PROPERTIES COMPILE_OPTIONS -O0)
