#include "recto/adapt/suggest.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "commands.h"
#include "records.h"
#include "recto/adapt/labelling_sheet.h"
#include "recto/models/layout/classifier.h"

namespace recto::cli {
namespace {

using Suggestion = Outcome<LayoutResult>;

std::set<PageKey> labelled_pages(const std::string& table,
                                 const std::vector<std::string>& classes) {
  std::set<PageKey> pages;
  if (table.empty()) return pages;
  for (const LabelRow& row : read_label_table(table, LabelKind::kClassOrBlank, classes)) {
    if (!std::filesystem::exists(row.path)) complain_of_row(table, row, "there is no such file");
    pages.insert(page_key(row.path, row.page));
  }
  return pages;
}

// Gives the number of pages that failed.
int pick(const SuggestCommand& command, const Model<LayoutClassifier>& model,
         Shortlist<Suggestion>& picked) {
  const Strategy strategy = parse_strategy(command.strategy);
  const auto priority = [&](const std::string& path, int page, const std::vector<float>& chances) {
    return labelling_priority(strategy, chances, row_name(path, page), command.seed);
  };
  const std::set<PageKey> labelled = labelled_pages(command.labelled, model.reader().labels());
  const PageSource all = pages_of(input_files(command.input));
  // A lot is known before the page is read, so most pages need not be.
  Shortlist<bool> lots(command.count);
  const auto is_candidate = [&](const Page& page) {
    if (!page.error.empty()) return true;
    if (!labelled.empty() && labelled.contains(page_key(page.path, page.number))) return false;
    return strategy != Strategy::kRandom || lots.offer(priority(page.path, page.number, {}), true);
  };
  const auto next = [&] {
    std::optional<Page> page = all.next();
    while (page && !is_candidate(*page)) page = all.next();
    return page;
  };
  return run_job(model, {next, all.count_files}, model.job(), [&](const Suggestion& page) {
    if (!page.error.empty()) return complain_of_page(page);
    picked.offer(priority(page.path, page.page, page.result.probabilities), page);
  });
}

int write_sheet(const OutputFile& sheet, const Model<LayoutClassifier>& model,
                const std::vector<Suggestion>& picked) {
  std::vector<LabelRow> rows(picked.size());
  std::ranges::transform(picked, rows.begin(),
                         [](const Suggestion& each) { return sheet_row(each.path, each.page); });
  const Job<std::string> pictures{{.max_pixels = 4 * kSheetPictureSide * kSheetPictureSide},
                                  [](Context& /*context*/, std::span<const Image> images) {
                                    std::vector<std::string> files(images.size());
                                    std::ranges::transform(images, files.begin(), sheet_picture);
                                    return files;
                                  }};
  std::vector<SheetPage> pages(rows.size());
  const int failures = run_job(model, pages_of(rows), pictures, [&](const auto& page) {
    if (!page.error.empty()) return complain_of_page(page);
    const LayoutResult& result = picked[page.input].result;
    pages[page.input] = {rows[page.input].name, result.label, result.confidence, page.result};
  });
  std::erase_if(pages, [](const SheetPage& page) { return page.name.empty(); });
  if (pages.empty())
    throw std::runtime_error("no sheet was written: there is no page to put on it");
  sheet.write(labelling_sheet(pages, model.reader().labels()));
  return failures;
}

}  // namespace

int run(const SuggestCommand& command) {
  std::optional<OutputFile> sheet;
  if (!command.sheet.empty()) {
    sheet.emplace(command.sheet, command.force);
    check_sheet_inputs(command.input);
  }
  const auto model = load<LayoutClassifier>(command.engine);
  Shortlist<Suggestion> shortlist(command.count);
  int failures = pick(command, model, shortlist);
  const std::vector<Suggestion> picked = shortlist.best_first();
  if (picked.empty()) {
    complain("there is no page left to label");
    return failures > 0 ? kSomeFailed : kAllRead;
  }

  const RecordStyle style = command.json  ? RecordStyle::kJson
                            : command.csv ? RecordStyle::kCsv
                                          : RecordStyle::kPlain;
  const RecordFormat format(style, model.reader().describe({}));
  std::cout << format.heading();
  for (const Suggestion& page : picked) {
    std::cout << format.text({page.path, page.page, model.reader().describe(page.result), {}});
  }
  if (sheet) failures += write_sheet(*sheet, model, picked);
  return failures > 0 ? kSomeFailed : kAllRead;
}

}  // namespace recto::cli
