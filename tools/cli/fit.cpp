#include "recto/adapt/fit.h"

#include "commands.h"
#include "jobs.h"
#include "recto/models/layout/classifier.h"
#include "report.h"

namespace recto::cli {
namespace {

FitLayers parse_layers(const std::string& name) {
  if (name == "auto") return FitLayers::kAuto;
  return name == "head" ? FitLayers::kHead : FitLayers::kAll;
}

// A page that cannot be read stops the fit: a model fitted on fewer labels would hide it.
void add_pages(const Runner& runner, const std::string& table, LayoutFit& fit) {
  const std::vector<LabelRow>& rows = fit.plan().rows;
  const auto add = [&](const auto& page) {
    if (!page.error.empty()) return complain_of_row(table, rows[page.input], page.error);
    fit.add_page(page.input, page.result);
  };
  if (run_job(runner, pages_of(rows), fit.job(), add) > 0) {
    throw std::runtime_error("no model was written: correct or remove those rows");
  }
}

Report report_of(const FitAttempt& attempt) {
  const Fitted& fitted = attempt.fitted;
  return {{"layers", attempt.layers_name()},
          {"preparation", attempt.preparation.method_name()},
          {"cross_validated_accuracy", fitted.cross_validated.accuracy},
          {"cross_validated_macro_f1", fitted.cross_validated.macro_f1},
          {"folds", fitted.folds}};
}

Report report_of(const FitPlan& plan, const FitResult& result) {
  const FitAttempt& best = result.attempts[result.best];
  Report report{{"pages", plan.rows.size()}, {"new_classes", plan.new_classes}};
  for (std::size_t label = 0; label < plan.labels.size(); ++label) {
    report["pages_by_class"][plan.labels[label]] = best.fitted.cross_validated.classes[label].pages;
  }
  if (result.before) report["accuracy_before"] = result.before->accuracy;
  report.update(report_of(best));
  for (const FitAttempt& attempt : result.attempts) {
    if (&attempt != &best) report["also_tried"].push_back(report_of(attempt));
  }
  return report;
}

}  // namespace

int run(const FitCommand& command) {
  const OutputFile output(command.output, command.force);
  const auto model = load<LayoutClassifier>(command.engine);
  const FitPlan plan = plan_fit(command.table, ModelClasses::read(Field(model.file().header())),
                                command.new_classes);
  LayoutFit fit(model.file(), plan, parse_layers(command.layers),
                {model.backend(), parse_isa(command.engine.isa), command.engine.threads});
  add_pages(model, command.table, fit);
  const FitResult result = fit.run([](const PagePreparation& preparation) {
    complain("training all layers on the \"" + preparation.method_name() +
             "\" preparation, which can take minutes");
  });
  const FitAttempt& best = result.attempts[result.best];
  output.write(encode_fitted_model(model.file(), plan, best));
  print_report(report_of(plan, result), command.json);
  if (best.changes_nothing()) {
    complain("every fit did worse on these pages than the model that it began with, so " +
             command.output + " has that model's weights: check the labels, or add more");
  }
  return kAllRead;
}

}  // namespace recto::cli
