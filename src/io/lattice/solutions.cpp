// SPDX-License-Identifier: BSD-3-Clause

// Twelve solutions, from one file or several, are one propagator.

#include "io/common/text_reader.hpp"
#include "io/lattice/formats/formats.hpp"

#include <algorithm>
#include <filesystem>
#include <set>

namespace tercet::io {

namespace {

bool is_solution(const StoredField& field) {
  return field.content == Content::spinor && !field.is_source;
}

// If twelve paths differ only in a number that runs from 0 to 11 or from 1 to 12, the place of each
// in that run. A shell would put 10 before 2.
std::optional<std::vector<int>> columns_in_names(std::vector<std::string> names) {
  constexpr std::string_view digits = "0123456789";
  // The first pass drops the start that all share, and the second the end.
  for (int pass = 0; pass < 2; ++pass) {
    std::string shared = names.front();
    for (const std::string& name : names) {
      shared.erase(std::ranges::mismatch(shared, name).in1, shared.end());
    }
    for (std::string& name : names) {
      std::ranges::reverse(name.erase(0, shared.find_last_not_of(digits) + 1));
    }
  }
  std::vector<int> columns;
  for (const std::string& name : names) {
    const std::int64_t number = to_integer(name).value_or(-1);
    if (number < 0 || number > 12) {
      return std::nullopt;
    }
    columns.push_back(static_cast<int>(number));
  }
  const std::set<int> distinct(columns.begin(), columns.end());
  if (distinct.size() != 12 || *distinct.rbegin() - *distinct.begin() != 11) {
    return std::nullopt;
  }
  for (int& column : columns) {
    column -= *distinct.begin();
  }
  return columns;
}

} // namespace

std::int64_t LatticeHeader::solution_count() const {
  return std::ranges::count_if(fields, is_solution);
}

void detail::gather_propagator(const std::vector<std::string>& paths, LatticeHeader& header) {
  if (header.solution_count() != 12 || header.flavours != 1) {
    return;
  }
  std::vector<StoredField> solutions;
  std::ranges::copy_if(header.fields, std::back_inserter(solutions), is_solution);
  std::vector<std::string> names;
  names.reserve(solutions.size());
  for (const StoredField& solution : solutions) {
    names.push_back(paths[solution.records[0].file]);
  }
  const auto named = columns_in_names(names);

  StoredField propagator{.content = Content::propagator,
                         .metadata = solutions[0].metadata,
                         .basis_is_assumed = solutions[0].basis_is_assumed};
  std::set<int> columns;
  for (int j = 0; j < 12; ++j) {
    const StoredField& solution = solutions[j];
    const int column = solution.column.value_or(named ? (*named)[j] : j);
    require(columns.insert(column).second, names[j], ": byte ", solution.records[0].offset,
            ": a second solution for the source spin ", column / 3, " and colour ", column % 3);
    require(solution.metadata == propagator.metadata, names[j], ": byte ",
            solution.records[0].offset, ": expected the parameters of the first solution, ",
            format_metadata(propagator.metadata), ", got ", format_metadata(solution.metadata));
    for (int& place : propagator.records.emplace_back(solution.records[0]).places) {
      place = 12 * place + column;
    }
    propagator.layout = solution.column ? "12 solutions, by the spin and colour that each states"
                        : named ? "12 solutions, with 3 * spin + colour from their files' names"
                                : "12 solutions, taken in the order 3 * spin + colour";
  }
  for (const auto& [what, values] : header.inversions) {
    require(values.size() == 1, names.front(), ": expected twelve solutions with one ", what,
            ", got '", *values.begin(), "' and '", *values.rbegin(), "'");
  }
  std::erase_if(header.fields, is_solution);
  header.fields.insert(header.fields.begin(), std::move(propagator));
}

LatticeFile::LatticeFile(std::vector<LatticeFile> parts) {
  require(!parts.empty(), "expected a file, got none");
  header_ = {parts[0].header_.format, parts[0].header_.dims};
  header_.logical_name = parts[0].header_.logical_name;
  std::vector<std::string> paths;
  for (LatticeFile& part : parts) {
    const Dims& dims = part.header_.dims;
    require(dims == header_.dims, part.path(), ": expected the extents of the first file, ",
            header_.dims[0], 'x', header_.dims[1], 'x', header_.dims[2], 'x', header_.dims[3],
            ", got ", dims[0], 'x', dims[1], 'x', dims[2], 'x', dims[3]);
    for (const std::string& earlier : paths) {
      std::error_code error;
      require(!std::filesystem::equivalent(earlier, part.path(), error), part.path(),
              ": expected each file once, but this is ", earlier, " again");
    }
    for (StoredField& field : part.header_.fields) {
      for (LatticeRecord& record : field.records) {
        record.file += files_.size();
      }
      header_.fields.push_back(std::move(field));
    }
    for (const auto& [what, values] : part.header_.inversions) {
      header_.inversions[what].insert(values.begin(), values.end());
    }
    header_.flavours = std::max(header_.flavours, part.header_.flavours);
    for (detail::InputFile& file : part.files_) {
      paths.push_back(file.path());
      files_.push_back(std::move(file));
    }
  }
  detail::gather_propagator(paths, header_);
}

LatticeFile open_together(const std::vector<std::string>& paths) {
  return LatticeFile(std::vector<LatticeFile>(paths.begin(), paths.end()));
}

std::vector<LatticeFile> open_propagators(const std::vector<std::string>& paths) {
  std::vector<LatticeFile> propagators;
  for (auto next = paths.begin(); next != paths.end();) {
    std::vector<LatticeFile> parts;
    std::int64_t solutions = 0;
    do {
      solutions += parts.emplace_back(*next++).header().solution_count();
    } while (next != paths.end() && solutions < 12 &&
             parts.back().header().fields[0].content != Content::propagator);

    const LatticeFile& file = propagators.emplace_back(std::move(parts));
    const LatticeHeader& header = file.header();
    require(header.flavours == 1, file.path(), ": expected one flavour, got ", header.flavours);
    const auto count =
        std::ranges::count(header.fields, Content::propagator, &StoredField::content);
    require(count == 1 && header.fields[0].content == Content::propagator, file.path(),
            ": expected one propagator or its 12 solutions, got ", header.fields.size(),
            " field(s), starting with: ", name_of(header.fields[0].content));
  }
  return propagators;
}

} // namespace tercet::io
