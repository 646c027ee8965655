recto_room(nn SOURCES context.cpp layers.cpp recurrent.cpp weights.cpp USES io tensor)
