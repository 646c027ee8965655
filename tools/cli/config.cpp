#include "config.h"

#include <algorithm>
#include <memory>
#include <span>

#ifndef RECTO_MINIMAL
#include <yaml.h>
#endif

#include "recto/io/file.h"
#include "recto/io/json.h"
#include "recto/models/formula/notation.h"

namespace recto::cli {
namespace {

#ifdef RECTO_MINIMAL

nlohmann::json parse_yaml(const std::string& /*text*/) {
  throw std::runtime_error("this is not JSON, and a minimal build does not read YAML");
}

#else

// As Python's reader types it.
nlohmann::json scalar_of(const yaml_node_t& node) {
  const auto& scalar = node.data.scalar;
  const std::string text(reinterpret_cast<const char*>(scalar.value), scalar.length);
  if (scalar.style != YAML_PLAIN_SCALAR_STYLE) return text;
  if (text.empty() || is_among(text, "~ null Null NULL")) return nullptr;
  if (is_among(text, "true True TRUE yes Yes YES on On ON")) return true;
  if (is_among(text, "false False FALSE no No NO off Off OFF")) return false;
  const std::string digits = text.starts_with('.') ? '0' + text
                             : text.ends_with('.') ? text + '0'
                                                   : text;
  nlohmann::json number = nlohmann::json::parse(digits, nullptr, false);
  return number.is_number() ? number : nlohmann::json(text);
}

// Aliases can make a small file vast, or endless, so `nodes_left` counts down.
nlohmann::json value_of(yaml_document_t& document, int index, int depth, int& nodes_left) {
  if (depth > 64 || --nodes_left < 0) throw std::runtime_error("the YAML is too deep or too large");
  const auto child = [&](int at) { return value_of(document, at, depth + 1, nodes_left); };
  const yaml_node_t* node = yaml_document_get_node(&document, index);
  if (node == nullptr) return nullptr;
  if (node->type == YAML_SCALAR_NODE) return scalar_of(*node);
  if (node->type == YAML_SEQUENCE_NODE) {
    const auto& items = node->data.sequence.items;
    nlohmann::json list = nlohmann::json::array();
    std::transform(items.start, items.top, std::back_inserter(list), child);
    return list;
  }
  const auto& pairs = node->data.mapping.pairs;
  nlohmann::json map = nlohmann::json::object();
  for (const yaml_node_pair_t& pair : std::span(pairs.start, pairs.top)) {
    const nlohmann::json key = child(pair.key);
    map[key.is_string() ? key.get<std::string>() : key.dump()] = child(pair.value);
  }
  if (!map.contains("<<")) return map;
  // A merge adds the members that the map lacks.
  const nlohmann::json merged =
      map["<<"].is_array() ? map["<<"] : nlohmann::json::array({map["<<"]});
  for (const nlohmann::json& other : merged) {
    for (const auto& member : other.items()) map.emplace(member.key(), member.value());
  }
  map.erase("<<");
  return map;
}

nlohmann::json parse_yaml(const std::string& text) {
  yaml_parser_t parser;
  if (yaml_parser_initialize(&parser) == 0) throw std::bad_alloc();
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> parser_owner(&parser,
                                                                              yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  yaml_document_t document;
  if (yaml_parser_load(&parser, &document) == 0) {
    if (parser.error == YAML_MEMORY_ERROR) throw std::bad_alloc();
    throw std::runtime_error("this is neither JSON nor YAML: see line " +
                             std::to_string(parser.problem_mark.line + 1) + " (" + parser.problem +
                             ")");
  }
  const std::unique_ptr<yaml_document_t, void (*)(yaml_document_t*)> owner(&document,
                                                                           yaml_document_delete);
  int nodes_left = 1'000'000;
  return value_of(document, 1, 0, nodes_left);
}

#endif

}  // namespace

nlohmann::json read_config(const std::filesystem::path& path) {
  return about_file(path, [&, text = read_text(path)] {
    nlohmann::json config = nlohmann::json::accept(text) ? parse_json(text) : parse_yaml(text);
    if (!config.is_object()) throw std::runtime_error("this is no map of settings in JSON or YAML");
    return config;
  });
}

}  // namespace recto::cli
