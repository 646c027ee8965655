#include "recto/adapt/backprop.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "recto/nn/layers.h"
#include "recto/tensor/math.h"
#include "recto/tensor/multiply.h"

namespace recto::backprop {
namespace {

template <class Work>
void for_each_row(Context& context, const Shape& shape, const Work& work) {
  for_each_range(context.team(), shape.rows(), shape.size(), [&](Range rows) {
    for (int row = rows.begin; row < rows.end; ++row) work(row);
  });
}

// result = combine(a, b, channel), value by value.
template <class Combine>
Temporary zip(Context& context, const Tensor& a, const Tensor& b, const Combine& combine) {
  Temporary result = context.take(a);
  for_each_row(context, a, [&, channels = a.channels](int row) {
    const float* first = a.row(row);
    const float* second = b.row(row);
    float* target = result.row(row);
    for (int c = 0; c < channels; ++c) target[c] = combine(first[c], second[c], c);
  });
  return result;
}

Temporary transposed(Context& context, const Tensor& matrix) {
  const int rows = matrix.rows();
  Temporary result = context.take(Shape::matrix(matrix.channels, rows));
  for_each_range(context.team(), rows, matrix.size(), [&](Range range) {
    for (int first = range.begin; first < range.end; first += kCacheLine) {
      const int end = std::min(first + kCacheLine, range.end);
      for (int c = 0; c < matrix.channels; ++c) {
        for (int row = first; row < end; ++row) result.row(c)[row] = matrix.row(row)[c];
      }
    }
  });
  return result;
}

// For a layer of nn/ that is being loaded.
Weights layer_weights(const Context& context, const std::vector<float>& weight,
                      const std::vector<float>& bias) {
  return {[&](const std::string& name, const Extents&) { return name == "bias" ? bias : weight; },
          context.backend()};
}

// The result of a layer of nn/ on one image.
Temporary only_image(Batch batch) {
  const Shape shape = batch[0];
  Temporary image = std::move(batch);
  static_cast<Shape&>(image) = shape;
  return image;
}

// A layer that keeps its input and its output for the way back.
class CachingLayer : public Layer {
 public:
  explicit CachingLayer(Context& context) : context_(context) {}

  Tensor forward(const Tensor& input) final {
    input_ = input;
    output_ = {};
    output_ = compute(input);
    return output_;
  }

 protected:
  virtual Temporary compute(const Tensor& input) = 0;

  Context& context() const { return context_; }
  const Tensor& last_input() const { return input_; }

 private:
  Context& context_;
  Tensor input_;
  Temporary output_;
};

struct Learnt {
  const Array& value;
  Array& gradient;
};

class Dense final : public CachingLayer {
 public:
  Dense(Context& context, const MicroKernel& kernel, Learnt weight, Learnt bias)
      : CachingLayer(context),
        weight_(weight),
        bias_(bias),
        outputs_(weight.value.shape[0]),
        inputs_(static_cast<int>(weight.value.values.size()) / outputs_),
        memory_(context.take(Shape::matrix(2 * round_up(inputs_, kCacheLine) + 1, padded()))),
        forward_(Panels::packed(kernel, memory_.row(1), inputs_, outputs_)),
        backward_(Panels::packed(kernel, memory_.row(1 + inputs_), outputs_, inputs_)) {
    std::fill_n(padded_bias(), padded(), 0.0F);
    reload();
  }

  void reload() override {
    std::ranges::copy(bias_.value.values, padded_bias());
    forward_.fill({0, inputs_}, weight_.value.values.data(), 1, inputs_);
    backward_.fill({0, outputs_}, weight_.value.values.data(), inputs_, 1);
  }

  Temporary backward(const Tensor& gradient) override {
    for (int row = 0; row < gradient.rows(); ++row) {
      std::vector<float>& sums = bias_.gradient.values;
      std::transform(sums.begin(), sums.end(), gradient.row(row), sums.begin(), std::plus{});
    }
    const Temporary by_output = transposed(context(), gradient);
    Product outer = product(by_output, Panels::in_place(forward_.kernel(), last_input()),
                            weight_.gradient.values.data());
    outer.shortcut = outer.output;
    multiply(context().team(), outer);

    Temporary result = context().take(last_input());
    multiply(context().team(), product(gradient, backward_, result.data));
    return result;
  }

 private:
  Temporary compute(const Tensor& input) override {
    Temporary result = context().take({input.height, input.width, outputs_});
    Product sums = product(input, forward_, result.data);
    sums.bias = padded_bias();
    multiply(context().team(), sums);
    return result;
  }

  static Product product(const Tensor& left, const Panels& right, float* output) {
    return {.left = rows_of(left.data, left.channels, left.channels),
            .rows = {0, left.rows()},
            .right = right,
            .output = output,
            .output_stride = right.columns()};
  }

  int padded() const { return round_up(outputs_, kCacheLine); }
  float* padded_bias() const { return memory_.row(0); }

  Learnt weight_;
  Learnt bias_;
  int outputs_;
  int inputs_;
  Temporary memory_;  // the bias, then the weights packed for each direction
  Panels forward_;
  Panels backward_;
};

// Makes each square of pixels one pixel, with its values in the order of a convolution's weights.
class Patches final : public CachingLayer {
 public:
  Patches(Context& context, int size) : CachingLayer(context), size_(size) {}

  Temporary backward(const Tensor& gradient) override {
    Temporary result = context().take(last_input());
    std::fill_n(result.data, result.size(), 0.0F);  // a last row or column may be in no patch
    pair_up(result, gradient, [](float& pixel, float& patch) { pixel = patch; });
    return result;
  }

 private:
  Temporary compute(const Tensor& input) override {
    const Window window{.kernel = {size_, size_}, .stride = {size_, size_}};
    Temporary result = context().take(window.output_shape(input, input.channels * size_ * size_));
    pair_up(input, result, [](float& pixel, float& patch) { patch = pixel; });
    return result;
  }

  template <class Copy>
  void pair_up(const Tensor& image, const Tensor& patches, const Copy& copy) const {
    const std::ptrdiff_t taps = std::ptrdiff_t{size_} * size_;
    for_each_row(context(), patches, [&](int row) {
      for (int tap = 0; tap < taps; ++tap) {
        float* pixel = image.pixel(row / patches.width * size_ + tap / size_,
                                   row % patches.width * size_ + tap % size_);
        float* patch = patches.row(row) + tap;
        for (int c = 0; c < image.channels; ++c) copy(pixel[c], patch[c * taps]);
      }
    });
  }

  int size_;
};

// The way back is the same convolution with its taps reversed and no bias.
class Depthwise final : public CachingLayer {
 public:
  Depthwise(Context& context, const Array& weight, const Array& bias)
      : CachingLayer(context),
        forward_(load(weight.values, bias.values)),
        backward_(load(reversed(weight.values), std::vector<float>(bias.values.size()))) {}

  Temporary backward(const Tensor& gradient) override {
    return only_image(backward_(context(), Batch(gradient)));
  }

 private:
  Temporary compute(const Tensor& input) override {
    return only_image(forward_(context(), Batch(input)));
  }

  static std::vector<float> reversed(std::vector<float> weight) {
    constexpr int kTaps = kDepthwiseSize * kDepthwiseSize;
    for (auto taps = weight.begin(); taps != weight.end(); taps += kTaps) {
      std::reverse(taps, taps + kTaps);
    }
    return weight;
  }

  DepthwiseConvolution load(const std::vector<float>& weight,
                            const std::vector<float>& bias) const {
    return {layer_weights(context(), weight, bias), static_cast<int>(bias.size())};
  }

  DepthwiseConvolution forward_;
  DepthwiseConvolution backward_;
};

class Norm final : public CachingLayer {
 public:
  Norm(Context& context, const Array& scale, const Array& shift)
      : CachingLayer(context),
        scale_(scale.values),
        forward_(layer_weights(context, scale.values, shift.values), scale.shape[0]) {}

  // The scaled gradient, less its parts along the two directions that normalising ignores: a
  // constant, and the centred input.
  Temporary backward(const Tensor& gradient) override {
    Temporary result = context().take(gradient);
    const int width = gradient.channels;
    const float share = 1 / static_cast<float>(width);
    for_each_row(context(), gradient, [&](int row) {
      const float* x = last_input().row(row);
      float* scaled = result.row(row);
      std::transform(scale_.begin(), scale_.end(), gradient.row(row), scaled, std::multiplies{});
      const float mean = share * std::accumulate(x, x + width, 0.0F);
      float squares = 0;
      float constant = 0;
      float along = 0;
      for (int c = 0; c < width; ++c) {
        squares += (x[c] - mean) * (x[c] - mean);
        constant += scaled[c];
        along += scaled[c] * (x[c] - mean);
      }
      const float inverse = 1 / std::sqrt(share * squares + kLayerNormEpsilon);
      for (int c = 0; c < width; ++c) {
        const float ignored = constant + (x[c] - mean) * (along * inverse * inverse);
        scaled[c] = inverse * (scaled[c] - share * ignored);
      }
    });
    return result;
  }

 private:
  Temporary compute(const Tensor& input) override {
    return only_image(forward_(context(), Batch(input)));
  }

  const std::vector<float>& scale_;
  LayerNorm forward_;
};

// A function as short straight pieces, the outermost of which go on for ever.
class Pieces {
 public:
  explicit Pieces(float (*function)(float)) {
    for (int i = 0; i < kCount; ++i) {
      const float x = static_cast<float>(i) / kPerUnit - kReach;
      const float slope = (function(x + 1 / kPerUnit) - function(x)) * kPerUnit;
      pieces_[i] = {slope, function(x) - slope * x};
    }
  }

  float operator()(float x) const {
    // In this order of arguments, what is not a number gets the first piece.
    const float place = std::min(std::max(0.0F, (x + kReach) * kPerUnit), kCount - 1.0F);
    const Piece piece = pieces_[static_cast<int>(place)];
    return piece.slope * x + piece.offset;
  }

 private:
  static constexpr float kReach = 8;
  static constexpr float kPerUnit = 64;
  static constexpr int kCount = 2 * kReach * kPerUnit;

  struct Piece {
    float slope;
    float offset;
  };
  std::array<Piece, kCount> pieces_{};
};

// The backend has GELU only inside other operations, and not its slope at all.
class Gelu final : public CachingLayer {
 public:
  using CachingLayer::CachingLayer;

  Temporary backward(const Tensor& gradient) override {
    static const Pieces slope(
        [](float x) { return (math::gelu(x + 1.0F / 64) - math::gelu(x - 1.0F / 64)) * 32; });
    return zip(context(), last_input(), gradient,
               [](float x, float g, int) { return g * slope(x); });
  }

 private:
  Temporary compute(const Tensor& input) override {
    static const Pieces gelu(math::gelu);
    return zip(context(), input, input, [](float x, float, int) { return gelu(x); });
  }
};

class Mean final : public CachingLayer {
 public:
  using CachingLayer::CachingLayer;

  Temporary backward(const Tensor& gradient) override {
    const float share = 1 / static_cast<float>(last_input().rows());
    return zip(context(), last_input(), last_input(),
               [&](float, float, int c) { return share * gradient.data[c]; });
  }

 private:
  Temporary compute(const Tensor& input) override {
    return only_image(mean_pool(context(), Batch(input)));
  }
};

class Residual final : public CachingLayer {
 public:
  Residual(Context& context, std::unique_ptr<Layer> branch, const Array& scale)
      : CachingLayer(context), branch_(std::move(branch)), scale_(scale.values.data()) {}

  Temporary backward(const Tensor& gradient) override {
    const Temporary through =
        branch_->backward(zip(context(), gradient, gradient,
                              [scale = scale_](float g, float, int c) { return g * scale[c]; }));
    return zip(context(), gradient, through, [](float a, float b, int) { return a + b; });
  }

  void reload() override { branch_->reload(); }

 private:
  Temporary compute(const Tensor& input) override {
    return zip(context(), input, branch_->forward(input),
               [scale = scale_](float x, float y, int c) { return x + scale[c] * y; });
  }

  std::unique_ptr<Layer> branch_;
  const float* scale_;
};

class Chain final : public Layer {
 public:
  explicit Chain(Layers layers) : layers_(std::move(layers)) {}

  Tensor forward(const Tensor& input) override {
    Tensor map = input;
    for (const auto& layer : layers_) map = layer->forward(map);
    return map;
  }

  Temporary backward(const Tensor& gradient) override {
    Temporary result = layers_.back()->backward(gradient);
    for (auto layer = layers_.rbegin() + 1; layer != layers_.rend(); ++layer) {
      result = (*layer)->backward(result);
    }
    return result;
  }

  void reload() override {
    for (const auto& layer : layers_) layer->reload();
  }

 private:
  Layers layers_;
};

}  // namespace

LayerFactory::LayerFactory(const NamedArrays& tensors, Isa isa, int threads)
    : tensors_(tensors),
      kernel_(micro_kernel_for(isa, Precision::kFp32)),
      backend_(make_cpu_backend(isa)),
      context_(*backend_, threads) {}

std::unique_ptr<Layer> LayerFactory::dense(const std::string& name) {
  const auto learnt = [&](const std::string& tensor) -> Learnt {
    const Array& value = tensors_.at(tensor);
    return {value, gradients_[tensor] = {value.shape, std::vector<float>(value.values.size())}};
  };
  return std::make_unique<Dense>(context_, kernel_, learnt(name + ".weight"),
                                 learnt(name + ".bias"));
}

std::unique_ptr<Layer> LayerFactory::patch_convolution(const std::string& name) {
  const int size = tensors_.at(name + ".weight").shape.back();
  return chain(std::make_unique<Patches>(context_, size), dense(name));
}

std::unique_ptr<Layer> LayerFactory::depthwise(const std::string& name) {
  return std::make_unique<Depthwise>(context_, tensors_.at(name + ".weight"),
                                     tensors_.at(name + ".bias"));
}

std::unique_ptr<Layer> LayerFactory::norm(const std::string& name) {
  return std::make_unique<Norm>(context_, tensors_.at(name + ".weight"),
                                tensors_.at(name + ".bias"));
}

std::unique_ptr<Layer> LayerFactory::gelu() {
  return std::make_unique<Gelu>(context_);
}

std::unique_ptr<Layer> LayerFactory::mean() {
  return std::make_unique<Mean>(context_);
}

std::unique_ptr<Layer> LayerFactory::residual(std::unique_ptr<Layer> branch,
                                              const std::string& scale) {
  return std::make_unique<Residual>(context_, std::move(branch), tensors_.at(scale));
}

std::unique_ptr<Layer> chain(Layers layers) {
  return std::make_unique<Chain>(std::move(layers));
}

}  // namespace recto::backprop
