// What a collection needs besides labels: suggestions, the sheet and the summary.

#include "recto/adapt/labelling_sheet.h"
#include "recto/adapt/suggest.h"
#include "recto/api/book_summary.h"
#include "recto/io/encode.h"
#include "support/test.h"

namespace recto::test {

TEST_CASE("Entropy prefers a wide spread, and margin a close pair") {
  const std::vector<float> spread{0.5F, 0.25F, 0.25F};
  const std::vector<float> pair{0.5F, 0, 0.5F};
  CHECK(labelling_priority(Strategy::kEntropy, spread, "", 0) == Approx(1.5 * 0.693147));
  CHECK(labelling_priority(Strategy::kEntropy, pair, "", 0) == Approx(0.693147));
  CHECK(labelling_priority(Strategy::kMargin, spread, "", 0) == -0.25);
  CHECK(labelling_priority(Strategy::kMargin, pair, "", 0) == 0);
  CHECK_THROWS_WITH(parse_strategy("greedy"), mentions("greedy"));
}

TEST_CASE("A page's lot depends on its name and the seed alone") {
  const double lot = labelling_priority(Strategy::kRandom, {}, "a.png", 0);
  CHECK(lot == labelling_priority(Strategy::kRandom, {0.5F, 0.5F}, "a.png", 0));
  CHECK(lot != labelling_priority(Strategy::kRandom, {}, "b.png", 0));
  CHECK(lot != labelling_priority(Strategy::kRandom, {}, "a.png", 1));
}

TEST_CASE("A shortlist keeps the best, and the earlier of equals") {
  Shortlist<char> list(2);
  CHECK((list.offer(1, 'a') && list.offer(2, 'b') && list.offer(3, 'c')));
  CHECK_FALSE(list.offer(2, 'd'));
  CHECK(list.best_first() == std::vector{'c', 'b'});
}

TEST_CASE("Names and classes cannot become markup on a sheet") {
  const std::string markup = "</script><b>";
  const std::vector<SheetPage> pages{
      {markup + "\xff", markup, 0.5F, sheet_picture(Image::filled(9, 9, 0))}};
  const std::string html = labelling_sheet(pages, {markup});
  CHECK_THAT(html, !mentions("<b>"));
  CHECK_THAT(html, mentions(encode_base64(pages[0].name)));
  CHECK_THAT(html, mentions("\"jpeg\":\"/9j/"));
}

TEST_CASE("A summary counts pages by folder, or by file where it has several") {
  BookSummary summary({"C", "simple"});
  summary.add("shelf/one/1.png", 0, "C", true);
  summary.add("shelf/two.pdf", 1, "simple", false);
  summary.add("shelf/one/2.png", 0, "C", false);
  summary.add_error("shelf/two.pdf", 2);
  summary.add("=x/1.png", 0, "simple", false);
  summary.add("loose.png", 0, "simple", false);
  CHECK(summary.csv() ==
        "book,pages,errors,review,C,simple\n"
        ".,1,0,0,0,1\n"
        "'=x,1,0,0,0,1\n"
        "shelf/one,2,0,1,2,0\n"
        "shelf/two.pdf,2,1,0,0,1\n");
}

}  // namespace recto::test
