#include "recto/models/layout/fit.h"

#include "commands.h"
#include "engine.h"
#include "report.h"

namespace recto::cli {
namespace {

// A page that cannot be read stops the fit: a model fitted on fewer labels would hide it.
std::vector<PageFeatures> features_of(const Engine& engine, const LayoutClassifier& classifier,
                                      const std::string& table, const FitPlan& plan) {
  std::vector<PageFeatures> pages(plan.rows.size());
  const auto read = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    pages[page.file_index] = classifier.features(context, image);
    return [] {};
  };
  const auto fail = [&](const Page& page, const std::string& cause) {
    complain_of_row(table, plan.rows[page.file_index], cause);
  };
  if (engine.for_each_page(pages_of(plan.rows), {classifier.decode_options(), read, fail}) > 0) {
    throw std::runtime_error("no model was written: correct or remove those rows");
  }
  return pages;
}

Report report_of(const FitPlan& plan, const FitResult& result) {
  Report report{{"pages", plan.rows.size()}, {"new_classes", plan.new_classes}};
  for (std::size_t label = 0; label < plan.labels.size(); ++label) {
    report["pages_by_class"][plan.labels[label]] = result.cross_validated.classes[label].pages;
  }
  if (result.before) report["accuracy_before"] = result.before->accuracy;
  report["cross_validated_accuracy"] = result.cross_validated.accuracy;
  report["cross_validated_macro_f1"] = result.cross_validated.macro_f1;
  report["folds"] = result.folds;
  return report;
}

}  // namespace

int run(const FitCommand& command) {
  refuse_to_replace(command.output, command.force);
  const Engine engine(command.engine, "layout");
  const auto classifier = engine.load<LayoutClassifier>();
  const FitPlan plan = plan_fit(command.table, classifier.labels(), command.new_classes);
  const FitResult result =
      fit_layout(engine.file(), plan, features_of(engine, classifier, command.table, plan));
  write_fitted_model(command.output, engine.file(), plan, result);
  print_report(report_of(plan, result), command.json);
  if (result.before && result.cross_validated.accuracy < result.before->accuracy) {
    complain("the fitted model did worse on these pages than the one it started from");
  }
  return kAllRead;
}

}  // namespace recto::cli
