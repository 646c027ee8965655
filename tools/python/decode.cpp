#include "recto/io/decode.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/vector.h>

#include "binding.h"

namespace recto::python {

void bind_decode(nanobind::module_& module) {
  using namespace nanobind::literals;
  const auto read_pages = [](const std::filesystem::path& path, bool grey) {
    const auto document = open_document(path);
    std::vector<PixelsOut> pages;
    pages.reserve(document->page_count());
    for (int i = 0; i < document->page_count(); ++i) {
      pages.push_back(array_from_image(document->read(i, {.grey = grey})));
    }
    return pages;
  };
  module.def("read_pages", read_pages, "path"_a, "grey"_a = false,
             "Every page of a file, as the program decodes it.");
}

}  // namespace recto::python
