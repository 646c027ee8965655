#pragma once

#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "recto/io/model_file.h"
#include "recto/tensor/tensor.h"

namespace recto {

// No layer is wider than this, which keeps every product of two widths within an int.
inline constexpr int kWidthLimit = 16384;
inline constexpr int kDepthLimit = 256;

// A value in a JSON file that nobody vouches for. Whatever is wrong with it is an exception that
// says where it is: "architecture.backbone[2].stride must be ...".
class Field {
 public:
  // `value` must outlive this object.
  explicit Field(const nlohmann::json& value, std::string path = "");
  // The header of a model for `task`.
  static Field header(const ModelFile& file, const std::string& task);

  bool has(const std::string& name) const;
  Field operator[](const std::string& name) const;
  std::vector<Field> list(int fewest, int most) const;
  int length(int fewest, int most) const;
  int number(int least, int most) const;
  double real(int least, int most) const;
  std::vector<std::string> strings(int fewest, int most) const;
  // The member `name`, which is false if it is missing.
  bool flag(const std::string& name) const;
  // [height, width]
  Extent extent(int least, int most) const;
  // The same, or one number for both.
  Extent square_or_extent(int least, int most) const;
  // The index of this string among the choices.
  int choice(const std::vector<std::string>& choices) const;

  [[noreturn]] void must(const std::string& requirement) const;

 private:
  const nlohmann::json* value_;
  std::string path_;
};

}  // namespace recto
