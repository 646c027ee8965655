// The whole command line. CLI11 is slow to compile, so no other file includes it.

#include "arguments.h"

#include <cmath>

#include <CLI/CLI.hpp>

#include "jobs.h"
#include "recto/bench/bench.h"
#include "tasks.h"
#include "usage.h"

namespace recto::cli {
namespace {

constexpr const char* kComputing = "Computing (none of these changes a result)";

struct BenchCommand {
  BenchOptions options;
  EngineOptions engine;
};

int run(BenchCommand& command) {
  command.options.isa = parse_isa(command.engine.isa);
  if (command.engine.precision == "int8") command.options.precision = Precision::kInt8;
  command.options.threads = command.engine.threads;
  command.options.profile = command.engine.profile;
  const auto gpu = command.engine.uses_gpu() ? open_gpu(command.engine) : nullptr;
  command.options.gpu = gpu.get();
  command.options.model_file = shipped_model;
  return run_bench(command.options, std::cout) ? kAllRead : kSomeFailed;
}

OptionUsage usage_of(const CLI::Option& option) {
  OptionUsage usage{.names = CLI::detail::split(option.get_name(false, true), ','),
                    .value = option.get_expected_max() == 0 ? "" : option.get_type_name(),
                    .help = option.get_description(),
                    .is_required = option.get_required(),
                    .repeats = option.get_expected_max() > 1};
  if (option.get_positional()) usage.names = {option.get_name(true)};
  return usage;
}

Usage usage_of(const CLI::App& parser) {
  Usage usage{parser.get_name(), parser.get_description(), parser.get_footer(), {}, {}};
  for (const CLI::Option* option : parser.get_options()) {
    if (option != parser.get_help_ptr()) usage.options.push_back(usage_of(*option));
  }
  for (const CLI::App* command : parser.get_subcommands({})) {
    usage.commands.push_back(usage_of(*command));
  }
  return usage;
}

struct UsageCommand {
  const CLI::App* program = nullptr;
  std::string shell;  // empty for the manual page
};

int run(const UsageCommand& command) {
  const Usage usage = usage_of(*command.program);
  std::cout << (command.shell.empty() ? manual_page(usage)
                                      : completion_script(usage, command.shell));
  return kAllRead;
}

// The program's commands. Parsing fills in the chosen one, runs it and keeps its status.
struct Program {
  template <class Command>
  std::pair<CLI::App&, Command&> add(const std::string& name, const std::string& summary,
                                     const std::string& footer) {
    const auto command = std::make_shared<Command>();
    CLI::App& parser = *app.add_subcommand(name, summary)->group("Commands")->footer(footer);
    parser.callback([this, command] { status = run(*command); });
    return {parser, *command};
  }

  CLI::App app{"Reads printed formulas as LaTeX, and sorts scanned pages by their layout.",
               "recto"};
  int status = kAllRead;
};

CLI::Option* add_count(CLI::App& parser, const std::string& name, int& value, int most,
                       const std::string& help) {
  const auto check = [most](const std::string& text) {
    int number = 0;
    const bool valid = CLI::detail::lexical_cast(text, number) && number >= 1 && number <= most;
    return valid ? "" : "give a whole number from 1 to " + std::to_string(most) + ", not " + text;
  };
  // CLI11 would read 010 as eight.
  const auto in_decimal = [](const std::string& text) {
    return text.substr(
        std::min(text.find_first_not_of('0'), std::max<std::size_t>(text.size(), 1) - 1));
  };
  return parser.add_option(name, value, help)->type_name("N")->transform(in_decimal)->check(check);
}

CLI::Option* add_text(CLI::App& parser, const std::string& name, std::string& value,
                      const std::string& kind, const std::string& help) {
  // An empty value, as from an unset shell variable, must not pass for the default.
  const auto check = [](const std::string& text) { return text.empty() ? "it is empty" : ""; };
  return parser.add_option(name, value, help)->type_name(kind)->check(check);
}

CLI::Option* add_choice(CLI::App& parser, const std::string& name, std::string& value,
                        const std::vector<std::string>& choices, const std::string& help) {
  const std::string listed = CLI::detail::join(choices, "|");
  const auto check = [choices, listed](const std::string& text) {
    return std::ranges::count(choices, text) > 0 ? ""
                                                 : "this build has " + listed + ", not " + text;
  };
  return parser.add_option(name, value, help)->type_name(listed)->check(check);
}

void add_cpu(CLI::App& parser, EngineOptions& engine) {
  add_count(parser, "--threads", engine.threads, kThreadLimit,
            "Default: the cores that this process may use")
      ->group(kComputing);
  add_text(parser, "--isa", engine.isa, "auto|scalar|avx2|avx512|neon", "Kernels (auto)")
      ->group(kComputing);
}

void add_computing(CLI::App& parser, EngineOptions& engine) {
  add_cpu(parser, engine);
  add_choice(parser, "--precision", engine.precision, {"fp32", "int8"},
             "Arithmetic. Default: what the model file names, or else fp32");
  add_choice(parser, "--device", engine.device, {"cpu", "cuda"}, "Where the network runs (cpu)");
}

void add_engine(CLI::App& parser, EngineOptions& engine) {
  add_text(parser, "--model", engine.model, "FILE", "A .recto file in place of the shipped model");
  add_computing(parser, engine);
  add_count(parser, "--batch", engine.batch, 1'000'000,
            "Pages that go through the network together on each thread (1)")
      ->group(kComputing);
  parser.add_flag("--profile", engine.profile, "Show on standard error where the time went")
      ->group(kComputing);
}

void add_input(CLI::App& parser, InputOptions& input) {
  parser
      .add_option("PATH", input.paths,
                  "Files, folders (walked in sorted order), or - for standard input")
      ->type_name("");
  add_text(parser, "--files-from", input.files_from, "FILE", "More paths, one on each line")
      ->group("Input");
  add_text(parser, "--shard", input.shard, "I/N", "Only the I-th of N disjoint parts, I from 0")
      ->group("Input");
}

void add_output(CLI::App& parser, OutputOptions& output) {
  auto* json = parser.add_flag("--json", output.json, "JSON Lines: a record for each page");
  auto* csv = parser.add_flag("--csv", output.csv, "A table that a spreadsheet opens safely");
  auto* file = add_text(parser, "-o,--output", output.file, "FILE",
                        "Write to a new FILE, and its provenance to FILE.run.json");
  auto* resume =
      parser.add_flag("--resume", output.resume, "Go on with FILE after an interrupted run");
  json->excludes(csv);
  resume->needs(file);
  for (CLI::Option* option : {json, csv, file, resume}) option->group("Output");
}

struct AddOption {
  CLI::App& parser;
  const TaskOption& option;

  CLI::Option* operator()(bool* flag) const {
    return parser.add_flag(option.name, *flag, option.help);
  }
  CLI::Option* operator()(TaskOption::Count count) const {
    return add_count(parser, option.name, *count.value, count.most,
                     option.help + " (" + std::to_string(*count.value) + ")");
  }
  CLI::Option* operator()(float* chance) const {
    const auto check = [](const std::string& text) {
      float value = NAN;
      CLI::detail::lexical_cast(text, value);
      return value >= 0 && value <= 1 ? "" : "needs a number from 0 to 1, not " + text;
    };
    return parser.add_option(option.name, *chance, option.help)->type_name("P")->check(check);
  }
  CLI::Option* operator()(std::string* file) const {
    return add_text(parser, option.name, *file, "FILE", option.help);
  }
};

// Where several tasks have an option, each gets its value.
void add_task_options(CLI::App& parser, Task& task, TaskOption::Scope scope) {
  for (const TaskOption& option : task.options()) {
    if (option.scope > scope) continue;
    if (CLI::Option* earlier = parser.get_option_no_throw(option.name)) {
      earlier->each([value = option.value](const std::string& text) {
        std::visit([&](auto target) { CLI::detail::lexical_cast(text, *target); }, value);
      });
      continue;
    }
    CLI::Option* added = std::visit(AddOption{parser, option}, option.value);
    if (!option.needs.empty()) added->needs(option.needs);
  }
}

void add_task_choice(CLI::App& parser, std::string& chosen) {
  std::vector<std::string> names;
  for (const auto& task : tasks()) {
    names.push_back(task->about.name);
    add_task_options(parser, *task, TaskOption::kModel);
  }
  add_choice(parser, "TASK", chosen, names, "Which model")->required();
}

struct TaskCommand : ReadCommand {
  const Task* task = nullptr;
};

int run(const TaskCommand& command) {
  return command.task->read(command);
}

void add_tasks(Program& program) {
  for (const auto& task : tasks()) {
    auto [parser, command] = program.add<TaskCommand>(task->about.name, task->about.summary,
                                                      "Examples:\n" + task->about.examples);
    command.task = task.get();
    add_task_options(parser, *task, TaskOption::kOwnCommand);
    add_input(parser, command.input);
    add_output(parser, command.output);
    add_engine(parser, command.engine);
  }
}

void add_fit(Program& program) {
  auto [parser, command] = program.add<FitCommand>(
      "fit", "Adapt the layout model to a collection",
      "Refits the model's last layer, and all layers if that leaves errors. Some 40 labelled\n"
      "pages are a good start.\n\n"
      "Example:\n"
      "  recto fit labels.tsv -o mine.recto\n"
      "  recto layout scans/ --model mine.recto");
  add_text(parser, "LABELS", command.table, "FILE",
           "A table: a file's name, relative to the table, and its class")
      ->required();
  add_text(parser, "-o,--output", command.output, "FILE", "The .recto file to write")->required();
  add_choice(parser, "--layers", command.layers, {"auto", "head", "all"},
             "Fit the last layer, in seconds, or all, in minutes; auto tries them in turn");
  parser.add_flag("--new-classes", command.new_classes,
                  "Replace the model's classes even if the table has some of their names");
  parser.add_flag("--force", command.force, "Replace FILE if it exists");
  parser.add_flag("--json", command.json, "Report as one JSON object");
  add_engine(parser, command.engine);
}

void add_suggest(Program& program) {
  auto [parser, command] = program.add<SuggestCommand>(
      "suggest", "Pick the pages that are most worth labelling",
      "Example:\n"
      "  recto suggest scans/ -n 40 --labelled labels.tsv --sheet next.html");
  add_count(parser, "-n,--count", command.count, 1'000'000, "How many pages (20)");
  add_choice(parser, "--strategy", command.strategy, {"entropy", "margin", "random"},
             "How to pick them (entropy)");
  parser.add_option("--seed", command.seed, "Of the random strategy (0)")->type_name("N");
  add_text(parser, "--labelled", command.labelled, "FILE", "Pass over the pages in this table");
  add_text(parser, "--sheet", command.sheet, "FILE", "Write an HTML page to label them on");
  parser.add_flag("--force", command.force, "Replace the sheet if it exists");
  parser.add_flag("--json", command.json, "JSON Lines: a record for each page picked")
      ->excludes(parser.add_flag("--csv", command.csv, "The same as a table"));
  add_input(parser, command.input);
  add_engine(parser, command.engine);
}

void add_eval(Program& program) {
  auto [parser, command] = program.add<EvalCommand>("eval", "Score a model on labelled files",
                                                    "Example:\n"
                                                    "  recto eval layout pages/labels.tsv --json");
  add_task_choice(parser, command.task);
  add_text(parser, "LABELS", command.table, "FILE",
           "A table: a file's name, relative to the table, and its label")
      ->required();
  parser.add_flag("--json", command.json, "One JSON object");
  add_engine(parser, command.engine);
}

void add_explain(Program& program) {
  auto [parser, command] =
      program.add<ExplainCommand>("explain", "Show in a web page how a model reads an image",
                                  "The page is one file, and works offline.\n\n"
                                  "Example:\n"
                                  "  recto explain formula screenshot.png -o how.html");
  add_task_choice(parser, command.task);
  add_text(parser, "IMAGE", command.image, "FILE", "A file, or - for standard input")->required();
  add_text(parser, "-o,--output", command.output, "FILE", "The HTML file to write")->required();
  parser.add_flag("--force", command.force, "Replace FILE if it exists");
  add_count(parser, "--page", command.page, 1'000'000, "Which page of the file (1)");
  add_text(parser, "--model", command.engine.model, "FILE",
           "A .recto file in place of the shipped model");
  add_computing(parser, command.engine);
}

void add_trace(Program& program) {
  auto [parser, command] = program.add<TraceCommand>(
      "trace", "Write a model's activations as NumPy files",
      "A formula model gives backbone, encoded, logits, attention and tokens; a layout model\n"
      "gives input, features and logits. `recto info` says where the shipped models are.\n\n"
      "Example:\n"
      "  recto trace x.png --model hvt.recto --steps 24 -o arrays/");
  add_text(parser, "IMAGE", command.image, "FILE", "Its first page is traced")->required();
  add_text(parser, "--model", command.engine.model, "FILE", "A .recto file")->required();
  add_text(parser, "-o,--output", command.folder, "DIR", "The folder for the .npy files")
      ->required();
  add_count(parser, "--steps", command.steps, 10'000,
            "Exactly N greedy steps, past the end token too");
  parser.add_flag("--force", command.force, "Replace files of the same names in DIR");
  parser.add_flag("--raw", command.raw, kRawHelp);
  add_computing(parser, command.engine);
}

void add_import(Program& program) {
  auto [parser, command] = program.add<ImportCommand>(
      "import", "Turn a checkpoint into a .recto file",
      "tools/pth_to_safetensors.py converts a .pth file first.\n\n"
      "Examples:\n"
      "  recto import hvt.safetensors --from doc2tex --config c.yaml --vocab v.txt -o hvt.recto\n"
      "  recto import convnext.safetensors --from timm --config config.json -o convnext.recto");
  add_text(parser, "CHECKPOINT", command.checkpoint, "FILE", "In safetensors")->required();
  add_choice(parser, "--from", command.source, {"doc2tex", "timm", "torchvision"},
             "Whose tensor names it has")
      ->required();
  add_text(parser, "--config", command.config, "FILE",
           "doc2tex's YAML or JSON, or timm's config.json");
  add_text(parser, "--vocab", command.vocabulary, "FILE", "doc2tex: a token on each line");
  add_text(parser, "--labels", command.labels, "FILE", "timm, torchvision: a class on each line");
  add_choice(parser, "--preparation", command.preparation, {"photo", "otsu"},
             "timm, torchvision: resize and crop as timm does (photo), or binarise the whole page");
  add_choice(parser, "--storage", command.storage, {"fp32", "fp16", "int8"},
             "How weights are stored (fp32)");
  add_text(parser, "-o,--output", command.output, "FILE", "The .recto file to write")->required();
  parser.add_flag("--force", command.force, "Replace FILE if it exists");
}

void add_info(Program& program) {
  auto [parser, command] =
      program.add<InfoCommand>("info", "Describe a model, or this build and this CPU", "");
  add_text(parser, "MODEL", command.model, "FILE", "A .recto file");
  parser.add_flag("--json", command.json, "One JSON object, with long lists in full");
}

void add_selftest(Program& program) {
  auto [parser, command] = program.add<SelftestCommand>(
      "selftest", "Check that this machine gives the recorded results",
      "Runs the shipped models and the decoders on images that come with them, and compares\n"
      "every digit. The status is 0 if all is as recorded, and 1 if not.");
  add_choice(parser, "--precision", command.engine.precision, {"fp32", "int8"},
             "Only this arithmetic. Default: both");
  parser.add_flag("--record", command.record, "Print the results in place of comparing them");
  add_cpu(parser, command.engine);
}

void add_bench(Program& program) {
  auto [parser, command] =
      program.add<BenchCommand>("bench", "Time the kernels and check them against the reference",
                                "Operations and their shapes:\n" + bench_operations());
  BenchOptions& options = command.options;
  auto* filter =
      add_text(parser, "--filter", options.filter, "TEXT", "Only cases whose name has TEXT");
  auto* op = add_text(parser, "--op", options.op, "NAME", "One operation, in place of the table");
  auto* shape = add_text(parser, "--shape", options.shape, "SHAPE", "Its shape");
  op->needs(shape)->excludes(filter);
  shape->needs(op);
  parser.add_flag("--json", options.json, "JSON Lines");
  parser.add_flag("--profile", command.engine.profile, "After each row, where its time went");
  parser.add_flag_callback(
      "--no-check", [&options] { options.check = false; }, "Do not compare with the reference");
  parser.add_option("--seconds", options.seconds, "Time spent on each case")
      ->capture_default_str()
      ->check(CLI::Range(0.0, 3600.0).description(""));
  add_computing(parser, command.engine);
}

void add_usage(Program& program) {
  program
      .add<UsageCommand>("manual", "Print the manual page", "Example:\n  recto manual | man -l -")
      .second.program = &program.app;
  auto [parser, command] =
      program.add<UsageCommand>("completion", "Print a shell's completion script",
                                "Example:\n  source <(recto completion bash)");
  command.program = &program.app;
  add_choice(parser, "SHELL", command.shell, {"bash", "fish", "zsh"}, "Which shell")->required();
}

}  // namespace

int run_command_line(int argc, char** argv) {
  Program program;
  CLI::App& app = program.app;
  app.set_version_flag("--version", "recto " RECTO_VERSION);
  app.require_subcommand(0, 1);
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  for (const auto add : {add_tasks, add_eval, add_fit, add_suggest, add_explain, add_trace,
                         add_import, add_info, add_selftest, add_bench, add_usage}) {
    add(program);
  }
  app.footer(
      "`recto COMMAND --help` lists a command's options.\n"
      "Exit status: 0 all was read; 1 some inputs failed; 2 nothing could run.");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() == 0) return app.exit(error);
    const auto chosen = app.get_subcommands();
    throw std::runtime_error(std::string(error.what()) + " (see `recto " +
                             (chosen.empty() ? "" : chosen.front()->get_name() + " ") + "--help`)");
  }
  if (!app.get_subcommands().empty()) return program.status;
  std::cerr << app.help();
  return kCouldNotRun;
}

}  // namespace recto::cli
