#include "recto/bench/bench.h"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <iomanip>
#include <optional>
#include <ostream>
#include <sstream>
#include <stdexcept>

#include "recto/bench/cases.h"
#include "recto/tensor/kernels/kernels.h"
#include "recto/tensor/reference.h"

namespace recto {
namespace {

using bench::Case;
using Clock = std::chrono::steady_clock;

struct Timing {
  double best = 0;  // in seconds
  double median = 0;
};

struct Measurement {
  Timing timing;
  Profile profile;  // of one run
  std::optional<double> error;
  bool is_right = true;
  std::uint64_t checksum = 0;

  double operations() const { return 2 * total_cost(profile).multiply_adds; }
  double rate() const { return operations() / timing.best; }
};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Timing time_runs(Team& team, double seconds, const bench::Step& step) {
  constexpr std::size_t kFewestRuns = 3;
  std::vector<double> times;
  team.stand_by([&] {
    for (const auto begin = Clock::now();
         times.size() < kFewestRuns || seconds_since(begin) < seconds;) {
      const auto start = Clock::now();
      step();
      times.push_back(seconds_since(start));
    }
  });
  std::sort(times.begin(), times.end());
  return {times.front(), times[times.size() / 2]};
}

// Operations a second when every thread does nothing but multiply-adds in registers.
double measure_peak(const BenchOptions& options) {
  constexpr int kRepeats = 100'000;
  const MicroKernel& kernel = micro_kernel_for(options.isa, options.precision);
  Team team(options.threads);
  const Timing timing = time_runs(team, options.seconds, [&] {
    team.for_each(team.size(), [&](int /*task*/, int /*thread*/) { kernel.peak_loop(kRepeats); });
  });
  return 2 * kernel.peak_loop(kRepeats) * team.size() / timing.best;
}

Measurement measure(const Case& which, const Backend& backend, const BenchOptions& options) {
  bench::Trial trial(backend, options.threads);
  Context& context = trial.context();
  const bench::Step step = bench::prepare(trial, which);
  context.team().stand_by(step);
  const bench::Outputs outputs = trial.outputs();

  Measurement result;
  result.checksum = bench::checksum(outputs);
  // The runs that are timed may use weights that the first one left to be packed later.
  trial.rewind();
  context.team().stand_by(step);
  result.is_right = bench::checksum(trial.outputs()) == result.checksum;
  result.timing = time_runs(context.team(), options.seconds, [&] {
    step();
    backend.download({}, {});  // waits for a GPU's queue
  });
  context.record_in(&result.profile);
  context.team().stand_by(step);
  context.record_in(nullptr);
  if (options.check) {
    result.error = bench::relative_error(
        outputs, bench::run_once(which, *make_reference_backend(), options.threads));
    result.is_right = result.is_right && *result.error <= bench::tolerance(options.precision);
  }
  return result;
}

std::vector<Case> chosen_cases(const BenchOptions& options) {
  if (!options.op.empty()) return {{options.op, options.shape}};
  if (!options.shape.empty()) throw std::runtime_error("a shape needs an operation");
  std::vector<Case> cases = bench::model_cases();
  std::erase_if(cases, [&](const Case& which) {
    return which.name().find(options.filter) == std::string::npos;
  });
  if (cases.empty()) throw std::runtime_error("no case has '" + options.filter + "' in its name");
  return cases;
}

std::string_view kernels_name(const BenchOptions& options) {
  return options.gpu != nullptr ? "cuda" : isa_name(options.isa);
}

// An operation's name and its shape have been parsed, and so need no escaping.
std::string json_row(const Case& which, const Measurement& result, const BenchOptions& options,
                     double peak) {
  std::ostringstream row;
  row << R"({"op":")" << which.op << R"(","shape":")" << which.shape << R"(","use":")" << which.use
      << R"(","isa":")" << kernels_name(options) << R"(","precision":")"
      << precision_name(options.precision) << R"(","threads":)" << options.threads
      << R"(,"best_ms":)" << result.timing.best * 1e3 << R"(,"median_ms":)"
      << result.timing.median * 1e3 << R"(,"operations":)" << result.operations() << R"(,"gops":)"
      << result.rate() / 1e9;
  if (peak > 0) {
    row << R"(,"peak_gops":)" << peak / 1e9 << R"(,"share_of_peak":)" << result.rate() / peak;
  }
  if (result.error) {
    row << R"(,"error":)" << std::min(*result.error, 1e30) << R"(,"ok":)" << std::boolalpha
        << result.is_right;
  }
  row << R"(,"checksum":")" << std::hex << std::setfill('0') << std::setw(16) << result.checksum
      << "\"}\n";
  return row.str();
}

constexpr int kNameWidth = 48;

std::string table_head(const BenchOptions& options, double peak) {
  std::ostringstream head;
  head << kernels_name(options) << ", " << precision_name(options.precision);
  if (peak > 0) {
    head << ", " << options.threads << (options.threads == 1 ? " thread" : " threads")
         << ": the peak is " << std::lround(peak / 1e9)
         << " Gop/s. Winograd convolutions are counted as direct ones.";
  }
  head << "\n\n"
       << std::left << std::setw(kNameWidth) << "case"
       << "   best ms median ms   Gop/s of peak    error\n";
  return head.str();
}

std::string table_row(const Case& which, const Measurement& result, double peak) {
  std::ostringstream row;
  row << std::left << std::setw(kNameWidth) << which.name() << std::right << std::fixed
      << std::setprecision(3) << std::setw(10) << result.timing.best * 1e3 << std::setw(10)
      << result.timing.median * 1e3 << std::setprecision(0) << std::setw(8);
  if (result.operations() > 0 && peak == 0) {
    row << result.rate() / 1e9 << std::setw(8) << '-';
  } else if (result.operations() > 0) {
    row << result.rate() / 1e9 << std::setw(7) << 100 * result.rate() / peak << '%';
  } else {
    row << '-' << std::setw(8) << '-';
  }
  if (result.error) row << std::scientific << std::setprecision(1) << std::setw(9) << *result.error;
  row << (result.is_right ? "\n" : "  WRONG\n");
  return row.str();
}

}  // namespace

std::string bench_operations() {
  std::ostringstream text;
  for (const auto& operations : {bench::backend_operations(), bench::network_operations()}) {
    for (const bench::Operation& operation : operations) {
      text << "  " << std::left << std::setw(20) << operation.name << operation.form << '\n';
    }
  }
  text << "A shape such as 9x11x32+5x7 is a batch: each further image replaces the first sizes.\n";
  return text.str();
}

bool run_bench(const BenchOptions& options, std::ostream& out) {
  std::vector<Case> cases = chosen_cases(options);
  for (Case& which : cases)
    which.hvt_file = options.model_file ? options.model_file("formula") : "";
  const std::unique_ptr<Backend> cpu = make_cpu_backend(options.isa, options.precision);
  const double peak = options.gpu != nullptr ? 0 : measure_peak(options);

  bool all_right = true;
  for (const Case& which : cases) {
    const Measurement result =
        measure(which, options.gpu != nullptr ? *options.gpu : *cpu, options);
    all_right = all_right && result.is_right;
    if (options.json) {
      out << json_row(which, result, options, peak);
    } else {
      if (&which == &cases.front()) out << table_head(options, peak);
      out << table_row(which, result, peak);
      if (options.profile && result.profile.size() > 1) print_profile(result.profile, out);
    }
    out.flush();
  }
  return all_right;
}

}  // namespace recto
