// Prints the LaTeX of each image that is named on the command line.

#include <iostream>

#include <recto/api/recto.h>

int main(int argc, char** argv) try {
  const recto::FormulaModel model(FORMULA_MODEL);
  for (int i = 1; i < argc; ++i) std::cout << model.read(argv[i]).latex << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
