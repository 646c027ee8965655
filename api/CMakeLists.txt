recto_room(api SOURCES input.cpp pages.cpp recto.cpp runner.cpp workers.cpp USES cuda models)
target_link_libraries(recto_api PRIVATE Threads::Threads)
