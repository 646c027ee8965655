// Checks each rung against the reference and times it, with the shipped kernel at the top.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>

#include "recto/bench/cases.h"
#include "recto/tensor/reference.h"
#include "rung.h"

namespace recto::ladder {
namespace {

using Clock = std::chrono::steady_clock;

// A layer with seeded values, and its right output.
class Contest {
 public:
  Contest(const Shape& shape, const FilterShape& filter, std::chrono::milliseconds time_for_each)
      : shape_(shape),
        filter_(filter),
        time_for_each_(time_for_each),
        input_(bench::Random(1).values(shape.size(), 1)),
        weights_(bench::Random(2).values(filter.depth() * filter.outputs, 1)),
        output_(shape.rows() * filter.outputs) {
    const auto reference = make_reference_backend();
    Context context(*reference);
    on_backend(context)();
    expected_ = output_;
  }

  Matrices matrices() {
    return {shape_.rows(), filter_.inputs,  filter_.outputs,
            input_.data(), weights_.data(), output_.data()};
  }

  Maps maps() {
    const int line = shape_.width * shape_.channels;
    const int padded_line = line + 2 * shape_.channels;
    padded_.resize((shape_.height + 2) * padded_line);
    for (int y = 0; y < shape_.height; ++y) {
      std::copy_n(&input_[y * line], line, &padded_[(y + 1) * padded_line + shape_.channels]);
    }
    return {shape_.height,  shape_.width,    filter_.inputs, filter_.outputs,
            padded_.data(), weights_.data(), output_.data()};
  }

  // Prints a row for each rung, and gives whether all were right.
  template <class Problem>
  bool climb(const std::vector<Rung<Problem>>& rungs, const Problem& problem) {
    std::printf("  %-24s %10s %9s %9s\n", "rung", "best ms", "GFLOP/s", "error");
    bool all_right = true;
    for (const auto& [name, prepare] : rungs) all_right &= measure(name, prepare(problem));
    const auto cpu = make_cpu_backend();
    Context context(*cpu);
    return measure("the shipped kernel", on_backend(context)) && all_right;
  }

 private:
  Kernel on_backend(Context& context) {
    // Backends take weights as PyTorch keeps them: [outputs, inputs, height, width].
    const int taps = filter_.window.kernel.area();
    Floats reordered(weights_.size());
    for (int i = 0; i < std::ssize(weights_); ++i) {
      const int row = i / filter_.outputs;
      reordered[(i % filter_.outputs * filter_.inputs + row % filter_.inputs) * taps +
                row / filter_.inputs] = weights_[i];
    }
    const std::shared_ptr<Filter> packed =
        context.backend().pack(filter_, reordered, Floats(filter_.outputs));
    return [this, &context, packed] {
      const Tensor output{{shape_.height, shape_.width, filter_.outputs}, output_.data()};
      context.backend().convolve(context, batch_of_one({shape_, input_.data()}), *packed, {},
                                 batch_of_one(output));
    };
  }

  bool measure(std::string_view name, const Kernel& kernel) {
    auto best = Clock::duration::max();
    const Clock::time_point end = Clock::now() + time_for_each_;
    do {
      std::ranges::fill(output_, 0);
      const Clock::time_point start = Clock::now();
      kernel();
      best = std::min(best, Clock::now() - start);
    } while (Clock::now() < end);

    const double seconds = std::chrono::duration<double>(best).count();
    const double operations = 2.0 * output_.size() * filter_.depth();
    const double error = bench::relative_error({output_}, {expected_});
    const bool is_right = error <= bench::tolerance(Precision::kFp32);
    std::printf("  %-24s %10.2f %9.1f %9.1e%s\n", std::string(name).c_str(), 1e3 * seconds,
                operations / seconds / 1e9, error, is_right ? "" : "  WRONG");
    return is_right;
  }

  Shape shape_;
  FilterShape filter_;
  std::chrono::milliseconds time_for_each_;
  Floats input_;
  Floats weights_;  // [depth, outputs]
  Floats output_;
  Floats expected_;
  Floats padded_;
};

bool climb_both(bool check_only) {
  const std::chrono::milliseconds time(check_only ? 0 : 400);
  // The small sizes still have a last block that is not whole, in rows and in depth.
  const Shape left = check_only ? Shape::matrix(102, 530) : Shape::matrix(384, 1536);
  const int columns = check_only ? 128 : 1536;
  std::printf("matrix multiply, %d x %d by %d x %d, one thread\n", left.rows(), left.channels,
              left.channels, columns);
  Contest multiply(left, {left.channels, columns}, time);
  const bool multiplies = multiply.climb(multiply_rungs(), multiply.matrices());

  const Shape map = check_only ? Shape{4, 12, 32} : Shape{40, 96, 128};
  std::printf("\n3x3 convolution, %d x %d, %d channels to 128, one thread\n", map.height, map.width,
              map.channels);
  Contest convolution(map, {map.channels, 128, kSameSize3x3}, time);
  return convolution.climb(convolution_rungs(), convolution.maps()) && multiplies;
}

}  // namespace
}  // namespace recto::ladder

int main(int argc, char** argv) {
  const bool check_only = argc == 2 && std::string_view(argv[1]) == "--check";
  if (argc > 1 && !check_only) {
    std::fputs("usage: ladder [--check]\n  --check  small sizes, each run once\n", stderr);
    return 2;
  }
  return recto::ladder::climb_both(check_only) ? 0 : 1;
}
