// SPDX-License-Identifier: BSD-3-Clause

// Small, valid files of every format: from Tercet's writers where it has one.

#include "fuzz/parsers.hpp"
#include "io/lattice/formats/formats.hpp"
#include "io/lattice/formats/lime.hpp"
#include "support/archive.hpp"
#include "support/files.hpp"
#include "support/task_sample.hpp"
#include <tercet/io/npy.hpp>

namespace tercet::test {
namespace {

using Seeds = std::vector<std::string>;

constexpr io::Dims dims{1, 1, 1, 2};

/// A field of two sites, whose links are unit matrices.
std::string lattice_file(const std::string& format, io::Content content, int bits,
                         const io::FermionMetadata& metadata = {}) {
  std::vector<std::complex<double>> numbers(2 * numbers_per_site(content));
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    numbers[i] = i % 9 % 4 == 0 ? 1 : 0;
  }
  const ScratchFolder folder;
  io::LatticeWriter writer(folder.path("seed"), {format, dims, content, bits, metadata});
  writer.append(numbers);
  writer.finish(io::LinkAverages{1, 1, 1});
  return read_bytes(folder.path("seed"));
}

io::FermionMetadata some_metadata() {
  return {.basis = "chiral",
          .mass = -0.1,
          .boundary = std::array{1, 1, 1, -1},
          .phases = std::array{0.0, 0.5, 0.0, 0.0},
          .source = std::array{0, 0, 0, 1},
          .smear_steps = 3};
}

std::string replaced(std::string text, const std::string& old, const std::string& with) {
  return text.replace(text.find(old), old.size(), with);
}

} // namespace

Seeds nersc_seeds() {
  return {lattice_file("nersc", io::Content::gauge, 32),
          lattice_file("nersc", io::Content::gauge, 64)};
}

Seeds lime_seeds() {
  const auto spinor = io::lime_text_record("scidac-binary-data", std::string(192, '\0'));
  std::string etmc =
      io::lime_text_record("propagator-type", "DiracFermion_Source_Sink_Pairs") +
      io::lime_text_record("etmc-propagator-format", "<precision>32</precision><lx>1</lx><ly>1</ly>"
                                                     "<lz>1</lz><lt>2</lt>");
  std::string usqcd = etmc;
  for (int j = 0; j < 12; ++j) {
    usqcd += io::lime_text_record("scidac-record-xml",
                                  "<usqcdPropInfo><spin>" + std::to_string(j / 3) +
                                      "</spin><color>" + std::to_string(j % 3) + "</color>") +
             spinor;
  }
  const std::string tmlqcd =
      io::lime_text_record("gauge-scidac-checksum-copy", "<suma>1</suma><sumb>2</sumb>") +
      io::lime_text_record("inverter-info", " solver = CG\n kappa = 0.1, mu = 0.01\n") +
      io::lime_text_record("etmc-source-format", "<precision>32</precision><flavours>1</flavours>"
                                                 "<lx>1</lx><ly>1</ly><lz>1</lz><lt>2</lt>") +
      spinor + etmc + spinor;
  const std::string grid =
      io::lime_text_record("grid-format",
                           "<FieldMetaData a=1><dimension><elem>1</elem><elem>1</elem>"
                           "<elem>1</elem><elem>2</elem></dimension><floating_point>"
                           "IEEE32BIG</floating_point></FieldMetaData>") +
      replaced(lattice_file("scidac", io::Content::gauge, 32), "scidac-private-file-xml",
               "record-that-is-not-read");
  return {tmlqcd,
          grid,
          lattice_file("scidac", io::Content::spinor, 32, some_metadata()),
          lattice_file("ildg", io::Content::gauge, 32),
          lattice_file("scidac", io::Content::gauge, 64),
          lattice_file("scidac", io::Content::colour_vector, 32),
          lattice_file("scidac", io::Content::propagator, 32),
          etmc + spinor + spinor,
          usqcd};
}

Seeds milc_seeds() {
  const std::vector<float> links(2 * 72, 0.5F);
  const std::string_view payload = io::detail::bytes_of(links);
  io::LatticeChecksum sums{io::LatticeChecksum::Kind::milc};
  sums.add(payload, 0, 72 * sizeof(float), false);
  std::vector<std::uint32_t> header{20103, 1, 1, 1, 2};
  header.resize(22);
  header.insert(header.end(), {sums.a, sums.b});
  return {std::string(io::detail::bytes_of(header)).append(payload)};
}

Seeds openqcd_seeds() {
  std::vector<double> numbers(1 + 16 * 72); // Three times the plaquette, and 2^4 sites.
  numbers[0] = 3;
  for (std::size_t i = 0; i < 16 * 36; ++i) {
    numbers[1 + 2 * i] = i % 9 % 4 == 0 ? 1 : 0;
  }
  const std::vector<std::int32_t> extents(4, 2);
  return {std::string(io::detail::bytes_of(extents)).append(io::detail::bytes_of(numbers))};
}

Seeds lattice_npy_seeds() {
  const std::string spinor = lattice_file("npy", io::Content::spinor, 32);
  return {spinor, replaced(spinor, "False", "True "), lattice_file("npy", io::Content::gauge, 64),
          lattice_file("npy", io::Content::spinor, 32, some_metadata())};
}

Seeds npy_seeds() {
  const std::string integers = io::format_npy({2, 3}, std::vector{1, 2, 3, 4, 5, 6});
  const std::string reals = io::format_npy({2}, std::vector{0.5, -2.0});
  return {integers,
          reals,
          replaced(integers, "False", "True "),
          replaced(integers, "<i4", "<U1"),
          replaced(integers, "<i4", ">f4"),
          replaced(replaced(reals, "<f8", "<f2"), "(2,)", "(8,)"),
          io::format_npy({}, std::vector{std::complex(1.0, 2.0)})};
}

Seeds npz_seeds() {
  const ScratchFolder folder;
  Seeds seeds;
  for (const bool compressed : {false, true}) {
    const std::string path = folder.path(compressed ? "packed" : "plain");
    write_npz(path, {{"a", npy_seeds()[0]}, {"b", npy_seeds()[1]}}, compressed);
    seeds.push_back(read_bytes(path));
  }
  return seeds;
}

Seeds pdb_seeds() {
  return {"CRYST1   30.000   40.000   50.000  90.00 100.00  60.00 P 1           1\nMODEL 1\n"
          "ATOM      1  O   HOH A   1       1.250  -2.500   3.750  1.00  0.00           O\n"
          "HETATMA0000  H1  HOH A   1    -100.250-200.500 300.750  1.00  0.00           H\n"
          "TER\nENDMDL\nEND\n",
          "ATOM\t1\tO\tHOH\tA\t1\t1.25\t-2.5\t3.75\t1.00\t0.00\n"};
}

Seeds gro_seeds() {
  return {"water\n2\n    1SOL     OW    1   0.125  -0.250   0.375  0.1000  0.2000  0.3000\n"
          "    1SOL    HW1    2-100.250-200.5001300.750  0.1000  0.2000  0.3000\n"
          "   3.0   4.0   5.0\n",
          "tilted\n1\n    1SOL     OW    1   0.12500  -0.25000   0.37500\n3 4 5 0 0 1 0 1 1\n"};
}

Seeds xyz_seeds() {
  return {"1\nit's Lattice=\u201c9 0 0 0 9 0 0 0 9\u201d\nO 1 2 3\n",
          "2\nplain\nO 1.25 -2.5 3.75\nH -1D2 2 3\n",
          "1\nLattice=\"30 0 0 0 40 0 0 0 50\" pbc=\"T T F\" "
          "Properties=species:S:1:mass:R:1:pos:R:3\nO 16 1.25 -2.5 3.75\n"};
}

Seeds molden_seeds() {
  const std::string basis = "[GTO]\n1 0\ns 2 1.00\n2 1\n5D-1 0.5\nsp 1 1.20\n1 1 1\n\n"
                            "2 0\nd 1 1.00\n3 1\nf 1\n1 1\ng 1\n1 1\n\n";
  const std::string orbitals = "[MO]\nSym= 1a\nEne= -0.5\nSpin= Alpha\nOccup= 1\n1 1\n7 0.5\n"
                               "Ene= 0.5\nSpin= Beta\nOccup= 0\n2 1\n";
  const std::string start = "[Molden Format]\n[Atoms] AU\nO 1 8 0 0 1\nH 2 1 0 2 0\n" + basis;
  return {start + orbitals,
          "[Cell] AU\n9 0 0\n0 9 0\n1 1 9\n" + start + "[MO]\nOccup= 1\n1 1.000E+00\n3-0.00266\n" +
              start + "[MO]\nSpin= Beta\nOccup= 1\n2 1\n",
          "[Title]\nby orca_2mkl\n[CELL] Angs\n5 6 7 90 100 60\n[5D]\n" + start +
              "[MO]\nOccup= 1\n1 1\n2 0\n3 0\n4 0\n5 0\n6 0\n7 0\n8 0\n9 0\n* 1\n",
          "[Atoms] (Angs)\nO 1 8 0 0 1\nX 2 0 0 2 0\n[Pseudo]\nO 1 6\n[5D7F]\n[9G]\n" + basis +
              orbitals};
}

Seeds task_seeds() {
  return {one_point_task};
}

} // namespace tercet::test
