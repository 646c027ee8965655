#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "binding.h"
#include "recto/api/recto.h"

// The C++ API, as recto/_models.py uses it.
namespace recto::python {
namespace {

namespace nb = nanobind;
using namespace nb::literals;

// Keeps alive the memory that an Input views.
using Source = std::variant<nb::bytes, PixelsIn, std::filesystem::path>;

Input input_of(const Source& source) {
  if (const auto* bytes = std::get_if<nb::bytes>(&source)) {
    return Encoded{{bytes->c_str(), bytes->size()}};
  }
  if (const auto* array = std::get_if<PixelsIn>(&source)) return pixels_of(*array);
  return std::get<std::filesystem::path>(source);
}

// Paths, and so messages, may hold any bytes.
nb::str text_of(const std::string& bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeFSDefault(bytes.c_str()));
}

// Runs `work` while other Python threads go on, and raises its failure as a recto.Error.
template <class Work>
auto without_gil(const Work& work) {
  try {
    const nb::gil_scoped_release released;
    return work();
  } catch (const nb::python_error&) {
    throw;
  } catch (const std::exception& error) {
    const nb::object type = nb::module_::import_("recto").attr("Error");
    PyErr_SetObject(type.ptr(), text_of(cause_of(error)).ptr());
    throw nb::python_error();
  }
}

template <class Model, class Options>
auto read_one(const Model& model, const Source& source, const Options& options) {
  const Input input = input_of(source);
  return without_gil([&] { return model.read(input, options); });
}

template <class Model, class Result, class Options>
void read_each(const Model& model, const std::vector<Source>& sources, const nb::callable& receive,
               const Options& options) {
  std::vector<Input> inputs(sources.size());
  std::ranges::transform(sources, inputs.begin(), input_of);
  const auto hand_over = [&](const Outcome<Result>& outcome) {
    const nb::gil_scoped_acquire held;
    const std::string error =
        outcome.error.empty()
            ? ""
            : page_location(outcome.path, outcome.page, outcome.input) + ": " + outcome.error;
    receive(outcome.input, text_of(outcome.path), outcome.page, text_of(error),
            Result(outcome.result));
  };
  without_gil([&] { model.read_each(inputs, hand_over, options); });
}

template <class Model>
auto trace(const Model& model, const Source& source, bool raw, int steps) {
  const Input input = input_of(source);
  Trace traced = without_gil([&] { return model.trace(input, raw, steps); });
  return std::pair(arrays_from(std::move(traced.arrays)), traced.tokens);
}

template <class Model, class Result, class Options>
nb::class_<Model> bind_model(nb::module_& module, const char* name) {
  const auto load = [](Model* self, const std::filesystem::path& file, const std::string& device,
                       const std::optional<std::string>& precision, std::optional<int> threads) {
    const ComputeOptions options{.device = device,
                                 .precision = precision.value_or(""),
                                 .threads = threads.value_or(default_thread_count())};
    without_gil([&] { new (self) Model(file, options); });
  };
  return nb::class_<Model>(module, name)
      .def("__init__", load, "file"_a, "device"_a, "precision"_a.none(), "threads"_a.none())
      .def("read", read_one<Model, Options>)
      .def("read_each", read_each<Model, Result, Options>)
      .def("trace", trace<Model>);
}

}  // namespace

void bind_models(nb::module_& module) {
  nb::class_<FormulaOptions>(module, "FormulaOptions")
      .def(nb::init<>())
      .def_rw("beam", &FormulaOptions::beam)
      .def_rw("max_tokens", &FormulaOptions::max_tokens)
      .def_rw("readings", &FormulaOptions::readings)
      .def_rw("raw", &FormulaOptions::raw);
  nb::class_<FormulaResult>(module, "FormulaResult")
      .def_ro("latex", &FormulaResult::latex)
      .def_ro("tokens", &FormulaResult::tokens)
      .def_ro("confidence", &FormulaResult::confidence)
      .def_ro("number", &FormulaResult::number)
      .def_ro("token_confidences", &FormulaResult::token_confidences);
  bind_model<FormulaModel, FormulaResult, FormulaOptions>(module, "FormulaModel");

  nb::class_<LayoutResult>(module, "LayoutResult")
      .def_ro("label", &LayoutResult::label)
      .def_ro("confidence", &LayoutResult::confidence)
      .def_ro("probabilities", &LayoutResult::probabilities);
  bind_model<LayoutModel, LayoutResult, bool>(module, "LayoutModel")
      .def_prop_ro("labels", &LayoutModel::labels);
}

}  // namespace recto::python
