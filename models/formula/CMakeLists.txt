target_sources(recto_models PRIVATE lines.cpp)
