#include <algorithm>
#include <sstream>

#include "usage.h"

namespace recto::cli {
namespace {

std::string joined(const std::vector<std::string>& words, const std::string& between) {
  std::string text;
  for (const std::string& word : words) text += (text.empty() ? "" : between) + word;
  return text;
}

std::string choices_of(const OptionUsage& option) {
  std::string words = option.value;
  std::ranges::replace(words, '|', ' ');
  return words;
}

// In single quotes, as all three shells read them.
std::string single_quoted(const std::string& text) {
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? "'\\''" : std::string(1, letter);
  return word + "'";
}

std::string bash_offer(const OptionUsage& option) {
  if (option.has_choices()) return "words='" + choices_of(option) + "'";
  return option.takes_path() ? "compopt -o default" : ":";
}

void write_bash_command(const Usage& command, std::ostream& script) {
  std::vector<std::string> names{"--help"};
  std::string operand = ":";
  script << "  " << command.name << ") case $previous in\n";
  for (const OptionUsage& option : command.options) {
    if (option.is_operand()) {
      if (option.takes_path()) operand = bash_offer(option);
      if (option.has_choices())
        script << "    " << command.name << ") " << bash_offer(option) << " ;;\n";
      continue;
    }
    names.push_back(joined(option.names, " "));
    if (option.value.empty()) continue;
    script << "    " << joined(option.names, "|") << ") " << bash_offer(option) << " ;;\n";
  }
  script << "    *) if [[ $word == -* ]]; then words='" << joined(names, " ") << "'; else "
         << operand << "; fi ;;\n    esac ;;\n";
}

void write_bash(const Usage& program, std::ostream& script) {
  script << "_recto() {\n  local word=$2 previous=$3 words=\n"
            "  if ((COMP_CWORD == 1)); then words='--help --version";
  for (const Usage& command : program.commands) script << ' ' << command.name;
  script << "'\n  else case ${COMP_WORDS[1]} in\n";
  for (const Usage& command : program.commands) write_bash_command(command, script);
  script << "  esac; fi\n  mapfile -t COMPREPLY < <(compgen -W \"$words\" -- \"$word\")\n}\n"
            "complete -F _recto recto\n";
}

std::string zsh_action(const OptionUsage& option) {
  if (option.has_choices()) return ":value:(" + choices_of(option) + ")";
  return option.takes_path() ? ":file:_files" : ":value: ";
}

void write_zsh_command(const Usage& command, std::ostream& script) {
  script << "  " << command.name << ") _arguments '--help[Show the options]'";
  for (const OptionUsage& option : command.options) {
    std::string help = option.help;
    std::erase_if(help, [](char letter) { return letter == '[' || letter == ']'; });
    for (const std::string& name : option.names) {
      const std::string start = option.repeats ? "*" : "";
      const std::string action = option.value.empty() && !option.repeats ? "" : zsh_action(option);
      script << " \\\n    "
             << single_quoted(option.is_operand() ? start + action
                                                  : joined({name, "[", help, "]", action}, ""));
    }
  }
  script << " ;;\n";
}

void write_zsh(const Usage& program, std::ostream& script) {
  script << "#compdef recto\nif ((CURRENT == 2)); then\n  local commands=(";
  for (const Usage& command : program.commands) {
    script << "\n    " << single_quoted(command.name + ":" + command.summary);
  }
  script << ")\n  _describe command commands\n  return\nfi\n"
            "shift words\n((CURRENT--))\ncase $words[1] in\n";
  for (const Usage& command : program.commands) write_zsh_command(command, script);
  script << "esac\n";
}

void write_fish_command(const Usage& command, std::ostream& script) {
  script << "complete -c recto -n __fish_use_subcommand -f -a " << command.name << " -d "
         << single_quoted(command.summary) << '\n';
  const std::string start = "complete -c recto -n '__recto_runs " + command.name;
  for (const OptionUsage& option : command.options) {
    const std::string choices = option.has_choices() ? " -a '" + choices_of(option) + "'" : "";
    if (option.is_operand()) {
      if (!choices.empty()) script << start << " 2' -f" << choices << '\n';
      continue;
    }
    script << start << '\'';
    for (const std::string& name : option.names) {
      script << (name.starts_with("--") ? " -l " + name.substr(2) : " -s " + name.substr(1));
    }
    if (!option.value.empty()) script << (option.takes_path() ? " -r" : " -x") << choices;
    script << " -d " << single_quoted(option.help) << '\n';
  }
}

void write_fish(const Usage& program, std::ostream& script) {
  script << R"(# Whether the command is NAME and, if LENGTH is given, so many words are complete.
function __recto_runs -a name length
    set -l words (commandline -opc)
    test "$words[2]" = $name; and contains -- "$length" "" (count $words)
end
complete -c recto -l help -d 'Show the options'
)";
  for (const Usage& command : program.commands) write_fish_command(command, script);
}

}  // namespace

std::string completion_script(const Usage& program, const std::string& shell) {
  std::ostringstream script;
  (shell == "bash" ? write_bash : shell == "zsh" ? write_zsh : write_fish)(program, script);
  return script.str();
}

}  // namespace recto::cli
