recto_room(io SOURCES image.cpp resample.cpp)
