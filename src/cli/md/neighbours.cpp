// SPDX-License-Identifier: BSD-3-Clause

#include "cli/md/commands.hpp"

#include <tercet/io/atoms.hpp>
#include <tercet/io/npy.hpp>
#include <tercet/io/npz.hpp>

#include <tercet/core/views.hpp>
#include <tercet/md_sched/neighbours.hpp>

namespace tercet::cli {
namespace {

struct NeighbourArguments {
  std::string input;
  std::string format;
  std::string output;
  double cutoff = 0;
  md_sched::NeighbourForm form;
  bool time = false;
};

/// A View whose elements are one or three numbers of type T each, as an array with a row for each.
template <class T, class Element>
io::NpzMember member_of(const ExecutionSpace& exec, const char* name, const View<Element*>& view) {
  constexpr Index width = std::is_same_v<T, Element> ? 1 : 3;
  const auto count = static_cast<Index>(view.size());
  const View<const T*> numbers(reinterpret_cast<const T*>(view.data()), count * width);
  return {name, io::format_npy(width == 1 ? io::Shape{count} : io::Shape{count, width},
                               to_host(exec, numbers))};
}

void run_neighbours(const NeighbourArguments& args, Report& report) {
  const ExecutionSpace exec;
  const io::Structure structure = io::read_structure(args.input, args.format);
  const auto positions = io::to_positions(exec, structure.positions);
  const md_sched::Box box = about(args.input, [&] { return box_of(structure); });
  const auto search = [&] { return find_neighbours(exec, box, positions, args.cutoff, args.form); };
  const md_sched::Neighbours found = about(args.input, search);
  report.set("atoms", structure.positions.size());
  report.set("pairs", found.size());
  if (args.time) {
    report.set("seconds", Seconds{best_seconds(search, 15)});
  }
  if (args.output.empty()) {
    return;
  }
  std::vector<io::NpzMember> members;
  members.push_back(member_of<int>(exec, "i", found.i));
  members.push_back(member_of<int>(exec, "j", found.j));
  members.push_back(member_of<int>(exec, "shift", found.shift));
  if (args.form.vectors) {
    members.push_back(member_of<double>(exec, "vector", found.vectors));
  }
  if (args.form.distances) {
    members.push_back(member_of<double>(exec, "distance", found.distances));
  }
  io::write_npz(args.output, members);
  report.set("output", args.output);
}

} // namespace

Command md_neighbours_command() {
  const auto args = std::make_shared<NeighbourArguments>();
  return {.name = "neighbours",
          .summary = "The neighbour list of a structure, with cell shifts",
          .example = "tercet md neighbours crystal.xyz --cutoff 5 --full -o list.npz",
          .options = {{.name = "STRUCTURE",
                       .help = "A PDB, GRO or (extended) XYZ file, gzipped or not",
                       .value = &args->input,
                       .required = true},
                      {.name = "--format",
                       .help = "Of the structure, where its name does not tell",
                       .value = &args->format,
                       .choices = {"pdb", "gro", "xyz"}},
                      {.name = "--cutoff",
                       .help = "Pairs are less than this far apart, in Å",
                       .value = &args->cutoff,
                       .required = true},
                      {.name = "--full",
                       .help = "List each pair twice, once from each atom",
                       .value = &args->form.full},
                      {.name = "--vectors",
                       .help = "Also write x[j] - x[i] + shift . cell, as `vector`",
                       .value = &args->form.vectors},
                      {.name = "--distances",
                       .help = "Also write its length, as `distance`",
                       .value = &args->form.distances},
                      {.name = "-o,--output",
                       .help = "The .npz that receives i, j and shift",
                       .value = &args->output},
                      {.name = "--time", .help = "Also time the search", .value = &args->time}},
          .inputs = {&args->input},
          .outputs = {{&args->output, {".npz"}}},
          .run = [args](Report& report) { run_neighbours(*args, report); }};
}

} // namespace tercet::cli
