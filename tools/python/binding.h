#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <map>
#include <string>

#include "recto/api/input.h"
#include "recto/io/array.h"
#include "recto/io/image.h"

namespace recto::python {

using PixelsIn = nanobind::ndarray<const std::uint8_t, nanobind::c_contig, nanobind::device::cpu>;
using PixelsOut = nanobind::ndarray<nanobind::numpy, std::uint8_t>;
using FloatsOut = nanobind::ndarray<nanobind::numpy, float>;

// Arrays are [height, width] for one channel and [height, width, channels] for more.
Pixels pixels_of(const PixelsIn& array);
Image image_from_array(const PixelsIn& array);
PixelsOut array_from_image(Image image);

std::map<std::string, FloatsOut> arrays_from(NamedArrays&& arrays);

void bind_formula(nanobind::module_& module);
void bind_notation(nanobind::module_& module);
void bind_padding(nanobind::module_& module);
void bind_layout(nanobind::module_& module);
void bind_models(nanobind::module_& module);
void bind_decode(nanobind::module_& module);
void bind_model_file(nanobind::module_& module);

}  // namespace recto::python
