#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "recto/io/array.h"
#include "recto/io/decode.h"
#include "recto/io/model_file.h"
#include "recto/models/value.h"
#include "recto/nn/context.h"

namespace recto {

// The activations that `recto trace` writes, under the same names.
struct Trace {
  NamedArrays arrays;
  std::vector<std::int32_t> tokens{};  // empty unless the model writes a sequence
};

// The one interface of every task's model: decoded images in, results out. A reader is immutable,
// so workers share one, each with a Context of its own. Its backend must outlive it.
template <class T>
concept Reader = std::constructible_from<T, const Backend&, const ModelFile&> &&
    requires(const T reader, Context& context, std::span<const Image> images,
             const typename T::Options options, const typename T::Result result) {
  // The "task" of its model files, and the name of its command.
  { T::kTask } -> std::convertible_to<std::string_view>;
  // Whether an image goes to the network as it is.
  { options.raw } -> std::convertible_to<bool>;
  // Throws std::invalid_argument on a value that is out of range.
  options.check();
  // The least that a decoder must hand over.
  { reader.decode_options(options) } -> std::same_as<DecodeOptions>;
  // A result for each image, which does not depend on the others. Throws if any cannot be read.
  { reader.read(context, images, options) } -> std::same_as<std::vector<typename T::Result>>;
  // The members of a record. The first is the answer, and is text.
  { reader.describe(result) } -> std::same_as<Object>;
  // One pass over an image. The last argument is how many steps to decode, or zero.
  { reader.trace(context, images.front(), options, 0) } -> std::same_as<Trace>;
};

template <Reader T>
typename T::Result read_one(const T& reader, Context& context, const Image& image,
                            const typename T::Options& options = {}) {
  return std::move(reader.read(context, std::span(&image, 1), options).front());
}

}  // namespace recto
