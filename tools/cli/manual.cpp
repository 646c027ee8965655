#include <sstream>

#include "usage.h"

namespace recto::cli {
namespace {

constexpr const char* kDescription = R"(.SH DESCRIPTION
.B recto
reads images of printed formulas as LaTeX, and sorts scanned book pages by their layout.
Its two models are installed with it, and it uses no network.
Results go to standard output, and messages to standard error.
.SH COMMANDS
)";

constexpr const char* kEnding = R"(.SH EXIT STATUS
.TP
.B 0
Everything was read.
.TP
.B 1
Some inputs failed, and the rest were processed.
.TP
.B 2
Nothing could run, or the results could not be written.
.SH FILES
.TP
.I share/recto/
The shipped models and their cards, under the prefix that holds the program.
.TP
.I share/doc/recto/
The full documentation, under the same prefix.
)";

// One line of text that roff takes literally.
std::string escaped(const std::string& text) {
  std::string line = "\\&";
  for (const char letter : text) {
    line += letter == '\\' ? "\\e" : letter == '-' ? "\\-" : std::string(1, letter);
  }
  return line;
}

std::string bold(const std::string& text) {
  return "\\fB" + escaped(text) + "\\fR";
}

std::string italic(const std::string& text) {
  return "\\fI" + escaped(text) + "\\fR";
}

std::string heading_of(const OptionUsage& option) {
  if (option.is_operand()) {
    return (option.has_choices() ? bold(option.value) : italic(option.names.front())) +
           (option.repeats ? "..." : "");
  }
  std::string heading;
  for (const std::string& name : option.names)
    heading += (heading.empty() ? "" : ", ") + bold(name);
  return option.value.empty() ? heading : heading + " " + italic(option.value);
}

std::string synopsis_of(const Usage& command) {
  std::string line = bold("recto " + command.name);
  bool has_more = false;
  for (OptionUsage option : command.options) {
    option.names.resize(1);
    if (option.is_required || option.repeats) {
      line += " " + heading_of(option);
    } else if (option.is_operand()) {
      line += " [" + heading_of(option) + "]";
    } else {
      has_more = true;
    }
  }
  return has_more ? line + " [" + italic("OPTION") + "]..." : line;
}

void write_command(const Usage& command, std::ostream& page) {
  page << ".SS " << command.name << '\n' << escaped(command.summary) << ".\n";
  for (const OptionUsage& option : command.options) {
    page << ".TP\n" << heading_of(option) << '\n' << escaped(option.help) << ".\n";
  }
  if (command.footer.empty()) return;
  page << ".PP\n";
  std::istringstream footer(command.footer);
  for (std::string line; std::getline(footer, line);) {
    // An indented line is an example or a row of a table.
    page << (line.empty()          ? ".PP\n"
             : line.front() == ' ' ? ".br\n" + escaped(line) + '\n'
                                   : escaped(line) + '\n');
  }
}

}  // namespace

std::string manual_page(const Usage& program) {
  std::ostringstream page;
  page << ".TH RECTO 1 \"\" \"recto " RECTO_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
       << ".SH NAME\nrecto \\- read printed formulas and sort page layouts\n.SH SYNOPSIS\n";
  for (const Usage& command : program.commands) page << synopsis_of(command) << "\n.br\n";
  page << bold("recto") << " [" << italic("COMMAND") << "] " << bold("--help") << "\n.br\n"
       << bold("recto --version") << '\n'
       << kDescription;
  for (const Usage& command : program.commands) write_command(command, page);
  page << kEnding;
  return page.str();
}

}  // namespace recto::cli
