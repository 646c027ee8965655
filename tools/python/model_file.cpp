#include "recto/io/model_file.h"

#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <nlohmann/json.hpp>

#include "binding.h"

namespace recto::python {
namespace {

using FloatsIn = nanobind::ndarray<const float, nanobind::c_contig, nanobind::device::cpu>;

void write_model(const std::filesystem::path& path, const std::string& header_json,
                 const std::map<std::string, FloatsIn>& tensors, const std::string& storage) {
  NamedArrays arrays;
  for (const auto& [name, tensor] : tensors) {
    arrays[name] = {{tensor.shape_ptr(), tensor.shape_ptr() + tensor.ndim()},
                    {tensor.data(), tensor.data() + tensor.size()}};
  }
  write_model_file(path, nlohmann::json::parse(header_json), arrays, parse_storage(storage));
}

auto read_model(const std::filesystem::path& path) {
  const ModelFile file = ModelFile::open(path);
  return std::pair(file.header().dump(), arrays_from(file.all_floats()));
}

}  // namespace

void bind_model_file(nanobind::module_& module) {
  using namespace nanobind::literals;
  module.def("write_model", write_model, "path"_a, "header_json"_a, "tensors"_a, "storage"_a,
             "Write a .recto file. The storage is fp32, fp16 or int8.");
  module.def("read_model", read_model, "path"_a,
             "The header of a .recto file, as JSON, and its tensors.");
}

}  // namespace recto::python
