#include "jobs.h"
#include "recto/tensor/cpu.h"
#include "report.h"
#include "tasks.h"

namespace recto::cli {
namespace {

Report describe_model(const std::string& path) {
  const ModelFile file = ModelFile::open(path);
  std::size_t parameters = 0;
  std::map<std::string_view, std::size_t> by_storage;
  for (const StoredTensor& tensor : file.tensors()) {
    parameters += element_count(tensor.shape);
    by_storage[storage_name(tensor.storage)] += element_count(tensor.shape);
  }
  Report report{{"file", path},
                {"task", file.task()},
                {"checksum", file.checksum()},
                {"bytes", file.file_size()},
                {"parameters", parameters}};
  for (const auto& [storage, count] : by_storage) report["stored_as"][std::string(storage)] = count;
  for (auto member = file.header().begin(); member != file.header().end(); ++member) {
    report.emplace(member.key(), *member);
  }
  return report;
}

Report describe_build() {
  Report report{{"version", RECTO_VERSION},
                {"compiler", RECTO_COMPILER},
                {"build", kMinimalBuild ? "minimal" : "full"},
                {"formats", readable_formats()},
                {"isa", isa_name(best_isa())}};
  for (const Isa isa : supported_isas()) report["isas"].push_back(isa_name(isa));
  report["threads"] = default_thread_count();
  for (const auto& each : tasks()) {
    const std::string& task = each->about.name;
    const std::filesystem::path path = shipped_model(task);
    report["models"][task] = std::filesystem::exists(path) ? Report(path.string()) : Report();
  }
  return report;
}

}  // namespace

int run(const InfoCommand& command) {
  print_report(command.model.empty() ? describe_build() : describe_model(command.model),
               command.json);
  return kAllRead;
}

}  // namespace recto::cli
