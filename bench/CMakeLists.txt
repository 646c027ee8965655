recto_room(bench SOURCES
  bench.cpp cases.cpp networks.cpp operations.cpp random.cpp trial.cpp USES models)
add_subdirectory(ladder)
