#include "recto/api/input_files.h"
#include "recto/api/label_table.h"
#include "recto/io/file.h"
#include "tasks.h"

namespace recto::cli {

int run(const ExplainCommand& command) {
  const OutputFile output(command.output, command.force);
  const InputFile file = named_file(command.image);
  const int page = file.first_page > 0 ? file.first_page : command.page;
  if (file.last_page > page || (command.page != 1 && command.page != page)) {
    throw std::runtime_error(command.image + ": an explanation is of one page");
  }
  if (std::filesystem::is_directory(file.path)) {
    throw std::runtime_error(command.image + " is a folder: name one image");
  }
  const std::string input = page == 1 ? command.image : row_name(file.path, page);
  output.write(find_task(command.task).explain(command.engine, input));
  return kAllRead;
}

}  // namespace recto::cli
