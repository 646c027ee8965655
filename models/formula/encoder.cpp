#include "recto/models/formula/encoder.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>

#include "recto/tensor/math.h"

namespace recto {
namespace {

// For each index below `count`: its sine at every frequency, then its cosine.
std::vector<float> waves(int count, int frequencies) {
  std::vector<float> table(std::size_t{2} * count * frequencies);
  for (int i = 0; i < frequencies; ++i) {
    const float frequency = math::exp(-math::log(10000) * i / frequencies);
    for (int index = 0; index < count; ++index) {
      table[2 * index * frequencies + i] = math::sin(index * frequency);
      table[(2 * index + 1) * frequencies + i] = math::cos(index * frequency);
    }
  }
  return table;
}

}  // namespace

std::vector<float> grid_positions(Extent grid, int width) {
  const int half = width / 2;
  const std::vector<float> table = waves(std::max(grid.height, grid.width), half / 2);
  std::vector<float> positions(static_cast<std::size_t>(grid.area()) * width);
  auto next = positions.begin();
  for (int row = 0; row < grid.height; ++row) {
    for (int column = 0; column < grid.width; ++column) {
      next = std::copy_n(&table[column * half], half, next);
      next = std::copy_n(&table[row * half], half, next);
    }
  }
  return positions;
}

HvtEncoder::Block::Block(const Weights& weights, const HvtArchitecture& architecture)
    : attention_norm_(weights["attention_norm"], architecture.width),
      attention_(weights["attention"], architecture.width, architecture.heads),
      mlp_norm_(weights["mlp_norm"], architecture.width),
      mlp_({weights["mlp"]["expand"], architecture.width, architecture.mlp_width},
           {weights["mlp"]["contract"], architecture.mlp_width, architecture.width}) {}

// One pre-norm transformer block, which updates the tokens in place.
void HvtEncoder::Block::operator()(Context& context, const Batch& tokens) const {
  attention_(context, attention_norm_(context, tokens), add_to(tokens));
  mlp_(context, mlp_norm_(context, tokens), add_to(tokens));
}

HvtEncoder::HvtEncoder(const Weights& weights, const HvtArchitecture& architecture)
    : width_(architecture.width),
      backbone_(weights["backbone"], architecture.backbone),
      patches_(weights.backend(),
               FilterWeights::convolution(
                   weights["patches"],
                   {backbone_.channels(), width_, {architecture.patch, architecture.patch}})),
      cls_(weights.read("cls", {width_})),
      norm_(weights["norm"], width_) {
  position_scale_ = architecture.position_scale;
  if (architecture.position_rows > 0) {
    position_table_ = weights.read("positions", {architecture.position_rows, width_});
  }
  for (int index = 0; index < architecture.depth; ++index) {
    blocks_.emplace_back(weights["blocks"][index], architecture);
  }
}

// A patch that hangs over the map's right or lower edge is filled out with zeros.
Extent HvtEncoder::grid_of(const Shape& features) const {
  const Extent patch = patches_.shape().window.kernel;
  const Extent grid{divide_up(features.height, patch.height),
                    divide_up(features.width, patch.width)};
  const std::int64_t count = std::int64_t{grid.height} * grid.width;
  const std::int64_t stored = std::ssize(position_table_) / width_ - 1;
  const std::int64_t limit = stored > 0 ? std::min<std::int64_t>(stored, kPatchLimit) : kPatchLimit;
  if (count > limit) {
    throw std::runtime_error("the image is too large for this model: it makes " +
                             std::to_string(count) + " patches, and the limit is " +
                             std::to_string(limit));
  }
  return grid;
}

std::vector<float> HvtEncoder::cls_and_positions(Extent grid) const {
  if (position_table_.empty()) {
    std::vector<float> rows = grid_positions(grid, width_);
    for (float& value : rows) value *= position_scale_;
    rows.insert(rows.begin(), cls_.begin(), cls_.end());
    return rows;
  }
  // As the paper's authors do: the table's first rows, whatever the shape of the grid.
  std::vector<float> rows(position_table_.begin(),
                          position_table_.begin() + (1 + grid.area()) * width_);
  std::transform(cls_.begin(), cls_.end(), rows.begin(), rows.begin(), std::plus());
  return rows;
}

Batch HvtEncoder::upload(Context& context, std::span<const Image> images) const {
  std::vector<Shape> shapes;
  std::vector<float> values;
  for (const Image& image : images) {
    if (image.channels != 1) throw std::invalid_argument("the formula network takes a grey image");
    shapes.push_back({image.height, image.width, 1});
    grid_of(backbone_.output_shape(shapes.back()));
    values.insert(values.end(), image.pixels.begin(), image.pixels.end());
  }
  for (float& value : values) value = value / 127.5F - 1;
  return context.upload(shapes, values);
}

Batch HvtEncoder::embed(Context& context, const Batch& features) const {
  Batch tokens = context.take_batch(features.count(), [&](std::size_t i) {
    return Shape::matrix(1 + grid_of(features[i]).area(), width_);
  });
  std::vector<Tensor> patches;
  for (std::size_t i = 0; i < features.count(); ++i) {
    const Extent grid = grid_of(features[i]);
    context.backend().upload(cls_and_positions(grid), tokens[i]);
    patches.push_back({{grid.height, grid.width, width_}, tokens[i].row(1)});
  }
  context.show("positions", patches);
  patches_.add(context, features, patches);
  return tokens;
}

Batch HvtEncoder::operator()(Context& context, std::span<const Image> images) const {
  const Batch features = backbone_(context, upload(context, images));
  context.show("backbone", features.images());
  const Batch tokens = embed(context, features);
  for (const Block& block : blocks_) block(context, tokens);
  Batch encoded = norm_(context, tokens);
  context.show("encoded", encoded.images());
  return encoded;
}

}  // namespace recto
