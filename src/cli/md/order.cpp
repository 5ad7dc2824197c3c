// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/commands.hpp"
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <tercet/core/views.hpp>
#include <tercet/md_sched/order.hpp>

namespace tercet::cli {
namespace {

namespace md = md_sched;

struct Arguments {
  std::string input;
  std::string output;
  std::string variant = "current";
  bool launch = false;
};

std::vector<int> read_flags(const io::Npz& file, const std::string& name, const io::Shape& shape) {
  const io::Array array = file.array(name);
  auto flags = array.values<int>(shape);
  for (std::size_t i = 0; i < flags.size(); ++i) {
    require(flags[i] == 0 || flags[i] == 1, array.name(), ": expected 0 or 1, got ", flags[i],
            " for patch ", i);
  }
  return flags;
}

std::vector<md::Patch> read_patches(const io::Npz& file, const std::string& variant) {
  const io::Shape shape{file.array("same_host").size()};
  const auto same_host = read_flags(file, "same_host", shape);
  const auto same_node = read_flags(file, "same_node", shape);
  const auto is_local = variant == "legacy-split" ? read_flags(file, "is_local", shape) : same_node;
  const auto pe_rank = file.array("pe_rank").values<int>(shape);
  const auto rank =
      file.array(variant.starts_with("legacy") ? "rank_legacy" : "rank").values<int>(shape);
  std::vector<md::Patch> patches(rank.size());
  for (std::size_t i = 0; i < patches.size(); ++i) {
    patches[i] = {.pid = static_cast<int>(i),
                  .same_host = same_host[i] != 0,
                  .same_node = same_node[i] != 0,
                  .is_local = is_local[i] != 0,
                  .pe_rank = pe_rank[i],
                  .rank = rank[i]};
  }
  return patches;
}

std::vector<md::Compute> read_computes(const io::Npz& file) {
  const auto pid = file.array("pid").values<int>({io::any_extent, 2});
  std::vector<md::Compute> computes(pid.size() / 2);
  const auto offset = file.array("offset").values<double>({std::ssize(computes), 3});
  for (std::size_t i = 0; i < computes.size(); ++i) {
    computes[i] = {.patch0 = pid[2 * i],
                   .patch1 = pid[2 * i + 1],
                   .offset = {offset[3 * i], offset[3 * i + 1], offset[3 * i + 2]}};
  }
  return computes;
}

md::Lattice read_lattice(const io::Npz& file) {
  const auto m = file.array("lattice").values<double>({3, 3});
  return {{m[0], m[1], m[2]}, {m[3], m[4], m[5]}, {m[6], m[7], m[8]}};
}

void run(const Arguments& args, Report& report) {
  const io::Npz file(args.input);
  const md::Lattice lattice = read_lattice(file);
  const auto patches = read_patches(file, args.variant);
  const auto computes = read_computes(file);
  const md::OrderOptions options{
      .sort_by = args.variant == "distance" ? md::SortBy::distance : md::SortBy::reverse_priority,
      .split = args.variant == "legacy-split"};

  const ExecutionSpace exec;
  const Index count = std::ssize(computes);
  const auto order = allocate<int*>(exec, "tercet::md_sched::order", count);
  try {
    md::OrderPlan plan(exec, to_device(exec, "tercet::md_sched::patches", patches), count, options);
    const auto write = args.launch ? md::launch_order : md::sorted_order;
    write(exec, plan, lattice, to_device(exec, "tercet::md_sched::computes", computes), order);
  } catch (const Error& error) {
    fail(args.input, ": ", error.what());
  }
  io::write_npy(args.output, {count}, to_host(exec, order));

  report.set("patches", patches.size());
  report.set("computes", count);
  report.set("variant", args.variant);
  report.set("direction", args.launch ? "launch" : "sorted");
  report.set("output", args.output);
}

} // namespace

Command md_order_command() {
  const auto args = std::make_shared<Arguments>();
  return {
      .name = "order",
      .summary = "Sort given computes into NAMD's reverse-priority order",
      .example = "tercet md order computes.npz -o order.npy",
      .options = {{.name = "IN",
                   .help = "An .npz with lattice, same_host, same_node, rank, pe_rank, pid, offset",
                   .value = &args->input,
                   .required = true},
                  {.name = "-o,--output",
                   .help = "The .npy that receives the compute indices, most urgent last",
                   .value = &args->output,
                   .required = true},
                  {.name = "--variant",
                   .help = "The legacy ones read rank_legacy, and legacy-split also is_local",
                   .value = &args->variant,
                   .choices = {"current", "legacy", "legacy-split", "distance"}},
                  {.name = "--launch",
                   .help = "Write the launch order, most urgent first",
                   .value = &args->launch}},
      .inputs = {&args->input},
      .outputs = {{&args->output, {".npy"}}},
      .run = [args](Report& report) { run(*args, report); }};
}

} // namespace tercet::cli
