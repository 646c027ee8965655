recto_room(nn SOURCES
  beam_search.cpp context.cpp convnext.cpp layers.cpp recurrent.cpp weights.cpp USES io tensor)
