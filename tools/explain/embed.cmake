# Writes embedded.cpp, which defines embedded_files() as the text of FILES under ROOT.
set(code "#include \"recto/explain/embedded.h\"

const recto::explain::Files& recto::explain::embedded_files() {
  static const Files files{
")
foreach(name IN LISTS FILES)
  file(READ "${ROOT}/${name}" text)
  string(APPEND code "{\"${name}\", R\"embedded(${text})embedded\"},\n")
endforeach()
file(WRITE embedded.cpp "${code}  };\n  return files;\n}\n")
