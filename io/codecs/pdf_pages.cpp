#include "recto/io/codecs/pdf_pages.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "recto/io/codecs/pdf_objects.h"

namespace recto::codecs {
namespace {

using Value = PdfObjects::Value;

// Where the padding starts, if the end mark comes shortly before it.
std::uint64_t end_of_data(const File& file) {
  constexpr std::uint64_t kReach = 1024;
  const auto text_before = [&](std::uint64_t end) {
    const std::uint64_t size = std::min(end, kReach);
    return file.read_at(end - size, size);
  };
  for (std::uint64_t end = file.size(); end > 0; end -= std::min(end, kReach)) {
    const std::string text = text_before(end);
    const std::size_t last = text.find_last_not_of(kPadding);
    if (last == std::string::npos) continue;
    end -= text.size() - last - 1;
    if (text_before(end).find("%%EOF") == std::string::npos) break;
    return end;
  }
  throw truncated("PDF", file);
}

// Nothing if it has another codec or cannot be found: Poppler may yet draw it.
std::optional<EmbeddedStream> find_stream(PdfObjects& objects, const Value& reference) try {
  using enum EmbeddedStream::Codec;
  const std::map<Value, EmbeddedStream::Codec> codecs{
      {"DCTDecode", kJpeg}, {"JPXDecode", kJpeg2000}, {"FlateDecode", kDeflate}};
  const Value stream = objects.resolve(reference);
  const auto codec = codecs.find(only_item(stream.value("Filter", Value())));
  const Value length = objects.resolve(stream.at("Length"));
  if (codec == codecs.end() || !length.is_number_unsigned()) {
    return std::nullopt;
  }
  return EmbeddedStream{codec->second, objects.data_of(reference), length.get<std::uint64_t>(), {}};
} catch (const BadImage&) {
  return std::nullopt;
} catch (const Value::exception&) {
  return std::nullopt;
}

// The dictionaries of the pages, in order.
std::vector<Value> walk_page_tree(PdfObjects& objects) {
  std::vector<Value> pages;
  std::set<Value> branches;
  std::vector<Value> pending{objects.resolve(objects.trailer().at("Root")).at("Pages")};
  while (!pending.empty()) {
    const Value link = std::move(pending.back());
    pending.pop_back();
    Value node = objects.resolve(link);
    if (!node.contains("Kids")) {
      pages.push_back(std::move(node));
    } else if (branches.insert(link).second) {
      const Value kids = objects.resolve(node["Kids"]);
      pending.insert(pending.end(), kids.rbegin(), kids.rend());
    }
  }
  return pages;
}

// Things, each with the index of the page that it belongs to.
using Owned = std::multimap<Value, std::size_t>;

// Calls `visit` with each thing that only one page has.
template <class Visit>
void for_each_unshared(const Owned& things, Visit visit) {
  for (auto thing = things.begin(); thing != things.end();) {
    const auto end = things.upper_bound(thing->first);
    if (std::next(thing) == end) visit(thing->first, thing->second);
    thing = end;
  }
}

// What the unshared dictionaries have under `key`, or under any key if that is null.
Owned members_of(PdfObjects& objects, const Owned& dictionaries, const char* key) {
  Owned members;
  for_each_unshared(dictionaries, [&](const Value& link, std::size_t page) {
    const Value dictionary = objects.is_lost(link) ? Value() : objects.resolve(link);
    for (const auto& [name, member] : dictionary.items()) {
      if (key == nullptr || name == key) members.emplace(member, page);
    }
  });
  return members;
}

std::vector<PdfPage> describe_pages(PdfObjects& objects) {
  constexpr double kLargestUnit = 75000;
  std::vector<PdfPage> pages;
  Owned resources;
  Owned contents;
  for (const Value& page : walk_page_tree(objects)) {
    const Value unit = objects.resolve(page.value("UserUnit", Value()));
    resources.emplace(page.value("Resources", Value()), pages.size());
    const Value parts = page.value("Contents", Value());
    for (const Value& part : parts.is_array() ? parts : Value::array({parts})) {
      contents.emplace(part, pages.size());
    }
    pages.push_back({unit.is_number() ? std::clamp(unit.get<double>(), 1.0, kLargestUnit) : 1,
                     objects.is_lost(parts),
                     {}});
  }
  if (objects.trailer().contains("Encrypt")) return pages;
  Owned streams = members_of(objects, members_of(objects, resources, "XObject"), nullptr);
  streams.merge(contents);
  for_each_unshared(streams, [&](const Value& reference, std::size_t page) {
    if (auto stream = find_stream(objects, reference)) pages[page].streams.push_back(*stream);
  });
  return pages;
}

}  // namespace

std::vector<PdfPage> find_pdf_pages(const File& file) {
  const std::uint64_t end = end_of_data(file);
  try {
    PdfObjects objects(file, end);
    return describe_pages(objects);
  } catch (const BadImage&) {
    return {};
  } catch (const Value::exception&) {
    return {};
  }
}

}  // namespace recto::codecs
