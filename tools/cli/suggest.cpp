#include "recto/models/layout/suggest.h"

#include <algorithm>
#include <iostream>
#include <set>

#include "commands.h"
#include "records.h"
#include "recto/models/layout/labelling_sheet.h"

namespace recto::cli {
namespace {

struct Suggestion {
  std::string path;
  int page = 0;
  LayoutResult result;
};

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
int pick(const SuggestCommand& command, const Engine& engine, const LayoutClassifier& classifier,
         Shortlist<Suggestion>& picked) {
  const Strategy strategy = parse_strategy(command.strategy);
  const auto priority = [&](const Page& page, const std::vector<float>& probabilities) {
    return labelling_priority(strategy, probabilities, row_name(page.path, page.number),
                              command.seed);
  };
  const std::set<PageKey> labelled = labelled_pages(command.labelled, classifier.labels());
  const PageSource all = pages_of(input_files(command.input));
  // A lot is known before the page is read, so most pages need not be.
  Shortlist<bool> lots(command.count);
  const auto is_candidate = [&](const Page& page) {
    if (!page.error.empty()) return true;
    if (!labelled.empty() && labelled.contains(page_key(page.path, page.number))) return false;
    return strategy != Strategy::kRandom || lots.offer(priority(page, {}), true);
  };
  const auto next = [&] {
    std::optional<Page> page = all.next();
    while (page && !is_candidate(*page)) page = all.next();
    return page;
  };
  const auto read = [&](Context& context, const Page& page, const Image& image) -> Delivery {
    Suggestion suggestion{page.path, page.number, classifier.classify(context, image)};
    const double urgency = priority(page, suggestion.result.probabilities);
    return [&picked, urgency, suggestion] { picked.offer(urgency, suggestion); };
  };
  return engine.for_each_page({next, all.count_files},
                              {classifier.decode_options(), read, complain_of_page});
}

// The browser saves the table wherever it likes, so the sheet names its pages by absolute paths.
int write_sheet(const OutputFile& sheet, const Engine& engine, const LayoutClassifier& classifier,
                const std::vector<Suggestion>& picked) {
  std::vector<LabelRow> rows(picked.size());
  std::ranges::transform(picked, rows.begin(), [](const Suggestion& each) {
    const std::filesystem::path file = std::filesystem::absolute(each.path);
    return LabelRow{
        .name = row_name(file, each.page), .path = file, .label = {}, .page = each.page};
  });
  std::vector<SheetPage> pages(rows.size());
  const auto read = [&](Context&, const Page& page, const Image& image) -> Delivery {
    const LayoutResult& result = picked[page.file_index].result;
    const SheetPage shown{rows[page.file_index].name, result.label, result.confidence,
                          sheet_picture(image)};
    return [&pages, shown, row = page.file_index] { pages[row] = shown; };
  };
  const DecodeOptions decoding{.max_pixels = 4 * kSheetPictureSide * kSheetPictureSide};
  const int failures = engine.for_each_page(pages_of(rows), {decoding, read, complain_of_page});
  std::erase_if(pages, [](const SheetPage& page) { return page.name.empty(); });
  if (pages.empty())
    throw std::runtime_error("no sheet was written: there is no page to put on it");
  sheet.write(labelling_sheet(pages, classifier.labels()));
  return failures;
}

}  // namespace

int run(const SuggestCommand& command) {
  std::optional<OutputFile> sheet;
  if (!command.sheet.empty()) {
    sheet.emplace(command.sheet, command.force);
    const auto file_of = [](const std::string& name) { return named_file(name).path; };
    if (std::ranges::count(command.input.paths, "-", file_of) > 0) {
      throw std::runtime_error("--sheet needs files that a table can name, not standard input");
    }
  }
  const Engine engine(command.engine, "layout");
  const auto classifier = engine.load<LayoutClassifier>();
  Shortlist<Suggestion> shortlist(command.count);
  int failures = pick(command, engine, classifier, shortlist);
  const std::vector<Suggestion> picked = shortlist.best_first();
  if (picked.empty()) {
    complain("there is no page left to label");
    return failures > 0 ? kSomeFailed : kAllRead;
  }

  const RecordStyle style = command.json  ? RecordStyle::kJson
                            : command.csv ? RecordStyle::kCsv
                                          : RecordStyle::kPlain;
  const RecordFormat format(style, layout_fields(classifier, picked.front().result));
  std::cout << format.heading();
  for (const auto& [path, page, result] : picked) {
    std::cout << format.text({path, page, layout_fields(classifier, result), {}});
  }
  if (sheet) failures += write_sheet(*sheet, engine, classifier, picked);
  return failures > 0 ? kSomeFailed : kAllRead;
}

}  // namespace recto::cli
