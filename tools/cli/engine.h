#pragma once

#include <filesystem>
#include <string>

#include "options.h"
#include "recto/api/runner.h"

namespace recto::cli {

// Where the shipped model for a task is, relative to the program. It may be missing.
std::filesystem::path shipped_model(const std::string& task);

// "recto: MESSAGE" on standard error.
void complain(const std::string& message);

void complain_of_page(const Page& page, const std::string& cause);
void complain_of_row(const std::string& table, const LabelRow& row, const std::string& cause);

// A Runner as the commands use it: with the shipped model by default, and a progress bar.
class Engine : public Runner {
 public:
  // Throws unless the model is for `task`.
  Engine(const EngineOptions& options, const std::string& task);

  // Delivers in the order of the input. Gives the number of failed pages.
  int for_each_page(const PageSource& pages, const PageWork& work) const;
};

}  // namespace recto::cli
