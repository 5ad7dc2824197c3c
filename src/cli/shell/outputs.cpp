// SPDX-License-Identifier: BSD-3-Clause

#include "cli/shell/outputs.hpp"

#include <tercet/io/file.hpp>

#include <algorithm>
#include <csignal>
#include <filesystem>

namespace tercet::cli {
namespace {

namespace fs = std::filesystem;
/// Endings that promise a format. Any other, or none, may name a file of any format.
constexpr std::string_view format_endings[] = {
    ".bz2",  ".csv", ".cube",   ".eps",  ".gz",    ".h5",  ".hdf5", ".ildg",
    ".jpeg", ".jpg", ".json",   ".lime", ".nersc", ".npy", ".npz",  ".pdf",
    ".png",  ".svg", ".scidac", ".txt",  ".xz",    ".zip", ".zst"};

void check_ending(const Output& output) {
  const std::string ending = io::ending_of(*output.path);
  if (std::ranges::count(format_endings, ending) == 0 ||
      std::ranges::count(output.endings, ending) > 0) {
    return;
  }
  std::string choices;
  for (const std::string& choice : output.endings) {
    choices += (choices.empty() ? "" : " or ") + choice;
  }
  fail(*output.path, ": cannot write the format ", ending, "; expected ", choices);
}

/// Whether writing `output` would replace `other`, by any of its names. Neither need exist.
bool overwrites(const std::string& output, const std::string& other) {
  std::error_code error;
  if (fs::exists(output, error)) {
    return fs::is_regular_file(output, error) && fs::equivalent(output, other, error);
  }
  return fs::weakly_canonical(fs::absolute(output)) ==
         fs::weakly_canonical(fs::absolute(other), error);
}

void end_by_signal(int signal) {
  io::remove_unfinished_outputs();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

} // namespace

void check_outputs(const std::vector<Output>& outputs, const std::vector<std::string>& inputs) {
  std::vector<std::string> earlier;
  for (const Output& output : outputs) {
    const std::string& path = *output.path;
    if (path.empty()) {
      continue;
    }
    check_ending(output);
    io::require_writable(path);
    for (const std::string& input : inputs) {
      require(!overwrites(path, input), path, ": expected a file of its own, but it is the input ",
              input);
    }
    for (const std::string& other : earlier) {
      require(!overwrites(path, other), path, ": expected a file of its own, but it is the output ",
              other);
    }
    earlier.push_back(path);
  }
}

void clean_up_on_signals() {
  std::signal(SIGXFSZ, SIG_IGN);
  for (const int signal : {SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGXCPU}) {
    // A signal that is ignored, as under nohup, stays so.
    if (std::signal(signal, end_by_signal) == SIG_IGN) {
      std::signal(signal, SIG_IGN);
    }
  }
}

} // namespace tercet::cli
