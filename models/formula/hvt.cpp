#include "recto/models/formula/hvt.h"

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string>

#include "recto/models/formula/decoder.h"
#include "recto/models/formula/encoder.h"

namespace recto {
namespace {

// Of the images that share a step. One image may have more.
constexpr std::int64_t kMostPixels = 1 << 19;

struct LiveImage {
  std::size_t index;
  int pass;
  DecoderState state;
  BeamSearch search;
};

// How many of the waiting images there is room for.
std::size_t room_for(std::span<const Image> waiting, std::int64_t live_pixels) {
  std::size_t count = 0;
  for (const Image& image : waiting) {
    if (live_pixels > 0 && live_pixels + image.box().area() > kMostPixels) break;
    live_pixels += image.box().area();
    ++count;
  }
  return count;
}

void show_step(Context& context, const LiveImage& image, const Tensor& logits,
               std::span<const std::uint8_t> allowed) {
  context.show_values(image.pass, "parents", image.search.beam(), &BeamEntry::parent);
  context.show_values(image.pass, "tokens", image.search.beam(), &BeamEntry::token);
  context.show_values(image.pass, "totals", image.search.beam(), &BeamEntry::total);
  context.show_values(image.pass, "attention rows", image.state.coverage_rows);
  context.show(image.pass, "attention", image.state.attention.lines());
  context.show(image.pass, "logits", logits);
  context.show_values(image.pass, "allowed", allowed);
}

void step(Context& context, const HvtDecoder& decoder, std::span<LiveImage> live) {
  std::vector<HvtDecoder::Input> inputs;
  std::size_t k = 0;
  for (LiveImage& image : live) {
    inputs.push_back({&image.state, image.search.beam()});
    k = std::max<std::size_t>(k, image.search.choices_needed());
  }
  const Batch logits = decoder.step(context, inputs);

  std::vector<std::uint8_t> allowed(logits.size(), 1);
  for (std::size_t i = 0; i < live.size(); ++i) {
    const auto own = std::span(allowed).subspan(logits[i].data - logits.data, logits[i].size());
    live[i].search.restrict(own);
    show_step(context, live[i], logits[i], own);
  }
  std::vector<Choice> choices(logits.rows() * k);
  context.backend().top_k(context, logits, allowed, choices);
  std::span<const Choice> rest = choices;
  for (std::size_t i = 0; i < live.size(); ++i) {
    live[i].search.advance(rest.first(logits[i].rows() * k));
    rest = rest.subspan(logits[i].rows() * k);
  }
}

// All the rows of the arrays, as one matrix.
Array stacked(const std::vector<Array>& arrays) {
  Array matrix{{0, arrays.front().shape.back()}, {}};
  for (const Array& array : arrays) {
    matrix.shape[0] += array.shape[0];
    matrix.values.insert(matrix.values.end(), array.values.begin(), array.values.end());
  }
  return matrix;
}

}  // namespace

Hvt::Hvt(const ModelFile& file, const Backend& backend)
    : Hvt(read_hvt_architecture(file), weights_in(file), backend) {}

Hvt::Hvt(const HvtArchitecture& architecture, const WeightSource& source, const Backend& backend)
    : encoder_(std::make_unique<HvtEncoder>(Weights(source, backend), architecture)),
      decoder_(std::make_unique<HvtDecoder>(Weights(source, backend)["decoder"], architecture)) {}

Hvt::~Hvt() = default;

std::vector<std::vector<Hypothesis>> Hvt::read(Context& context, std::span<const Image> images,
                                               std::span<const BeamOptions> options,
                                               const Constraint* constraint) const {
  std::vector<std::vector<Hypothesis>> results(images.size());
  context.team().stand_by([&] {
    std::vector<LiveImage> live;
    std::int64_t live_pixels = 0;
    for (std::size_t next = 0; next < images.size() || !live.empty();) {
      if (const std::size_t count = room_for(images.subspan(next), live_pixels); count > 0) {
        int pass = context.begin_passes(count);
        Batch encoded = (*encoder_)(context, images.subspan(next, count));
        for (DecoderState& state : decoder_->start(context, std::move(encoded))) {
          live.push_back({next, pass++, std::move(state), BeamSearch(options[next], constraint)});
          live_pixels += images[next++].box().area();
        }
      }
      step(context, *decoder_, live);
      for (std::size_t i = live.size(); i-- > 0;) {
        if (!live[i].search.is_done()) continue;
        results[live[i].index] = std::move(live[i].search).hypotheses();
        for (Hypothesis& hypothesis : results[live[i].index]) hypothesis.pass = live[i].pass;
        live_pixels -= images[live[i].index].box().area();
        live.erase(live.begin() + i);
      }
    }
  });
  return results;
}

std::vector<Hypothesis> Hvt::read(Context& context, const Image& image, const BeamOptions& options,
                                  const Constraint* constraint) const {
  return std::move(read(context, std::span(&image, 1), std::span(&options, 1), constraint).front());
}

Trace Hvt::trace(Context& context, const Image& image, int steps) const {
  if (steps < 0 || steps > kTokenLimit) {
    throw std::runtime_error("a trace has at most " + std::to_string(kTokenLimit) + " steps");
  }
  const BeamOptions greedy = steps > 0 ? BeamOptions{1, steps, false} : BeamOptions{1};
  Hypothesis found;
  constexpr auto kNames =
      std::to_array<std::string_view>({"backbone", "encoded", "logits", "attention"});
  const Activations pass =
      context.watch(kNames, [&] { found = read(context, image, greedy).front(); }).front();

  Trace trace{{{"backbone", pass.at("backbone").front()}}, found.tokens};
  for (const char* name : {"encoded", "logits", "attention"}) {
    trace.arrays[name] = stacked(pass.at(name));
  }
  if (found.ended) trace.tokens.push_back(kEndToken);
  return trace;
}

}  // namespace recto
