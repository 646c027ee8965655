recto_room(api SOURCES
  book_summary.cpp input.cpp input_files.cpp label_table.cpp pages.cpp provenance.cpp record.cpp
  result_file.cpp runner.cpp table_cells.cpp table_columns.cpp workers.cpp
  USES cuda models)
target_link_libraries(recto_api PRIVATE Threads::Threads)
