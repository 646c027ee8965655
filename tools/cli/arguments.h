#pragma once

namespace recto::cli {

// Gives the exit status, or throws if the command cannot run.
int run_command_line(int argc, char** argv);

}  // namespace recto::cli
