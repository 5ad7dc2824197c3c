// SPDX-License-Identifier: BSD-3-Clause

#include "support/files.hpp"
#include <tercet/io/npy.hpp>

#include <tercet/core/error.hpp>

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <cmath>

using Catch::Matchers::ContainsSubstring;
using namespace std::string_literals;
using namespace tercet;
using Complex = std::complex<double>;

namespace {

io::Array with_header(const std::string& header, const std::string& payload = "") {
  return io::parse_npy("a.npy", "\x93NUMPY\1\0"s + static_cast<char>(header.size()) + '\0' +
                                    header + payload);
}

io::Array stored(const std::string& type, const std::string& shape, const std::string& payload,
                 const std::string& fortran_order = "False") {
  return with_header("{'descr': '" + type + "', 'fortran_order': " + fortran_order +
                         ", 'shape': " + shape + ", }\n",
                     payload);
}

template <class T>
io::Array single(T value) {
  return io::parse_npy("a.npy", io::format_npy({}, std::vector{value}));
}

} // namespace

TEST_CASE("a written file has the bytes that NumPy writes") {
  const test::ScratchFolder folder;
  io::write_npy(folder.path("a.npy"), {2}, std::vector<std::int32_t>{1, -2});
  CHECK(test::read_bytes(folder.path("a.npy")) ==
        "\x93NUMPY\1\0\x76\0{'descr': '<i4', 'fortran_order': False, 'shape': (2,), }"s +
            std::string(60, ' ') + "\n\1\0\0\0\xfe\xff\xff\xff"s);
  CHECK_THROWS_AS(io::format_npy({3}, std::vector{1, 2}), Error);
}

TEST_CASE("complex and empty arrays survive a round trip") {
  const test::ScratchFolder folder;
  const std::vector<Complex> values{{1, 2}, {0.1, -0.3}};
  io::write_npy(folder.path("a.npy"), {1, 2}, values);
  CHECK(io::read_npy(folder.path("a.npy")).values<Complex>({1, 2}) == values);
  io::write_npy(folder.path("a.npy"), {0, 3}, std::vector<int>{});
  CHECK(io::read_npy(folder.path("a.npy")).values<double>({io::any_extent, 3}).empty());
}

TEST_CASE("every width and byte order gives the same numbers") {
  CHECK(stored("|i1", "()", "\xfe").scalar<int>() == -2);
  CHECK(stored("|u1", "()", "\xfe").scalar<int>() == 254);
  CHECK(stored(">i2", "(1,)", "\xff\xfe").scalar<double>() == -2);
  CHECK(stored(">i4", "()", "\0\0\1\2"s).scalar<int>() == 258);
  CHECK(stored(">u8", "()", std::string(8, '\xff')).scalar<std::uint64_t>() == UINT64_MAX);
  CHECK(stored("<f2", "(2,)", "\x00\xbe\x01\x00"s).values<double>() == std::vector{-1.5, 0x1p-24});
  CHECK(stored(">f4", "()", "\x3f\xc0\0\0"s).scalar<double>() == 1.5);
  CHECK(stored(">f8", "()", "\x3f\xf8\0\0\0\0\0\0"s).scalar<double>() == 1.5);
  CHECK(stored(">c8", "()", "\x3f\xc0\0\0\xc0\0\0\0"s).scalar<Complex>() == Complex(1.5, -2));
  CHECK(stored("|b1", "(2,)", "\1\0"s).values<int>() == std::vector{1, 0});
  CHECK(single(3.0).scalar<int>() == 3);
  CHECK(single(0.1).scalar<float>() == 0.1F);
  CHECK(single(2.0).scalar<Complex>() == Complex(2, 0));
  CHECK(std::isnan(single(std::nan("")).scalar<float>()));
}

TEST_CASE("Fortran order comes out in C order") {
  CHECK(
      stored("|u1", "(2, 3, 2)", "\0\6\2\10\4\12\1\7\3\11\5\13"s, "True").values<std::uint8_t>() ==
      std::vector<std::uint8_t>{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
}

TEST_CASE("strings come out as UTF-8 without padding") {
  CHECK(stored("<U2", "(2,)", "a\0\0\0\0\0\0\0\xe9\0\0\0\xac\x20\0\0"s).values<std::string>() ==
        std::vector{"a"s, "é€"s});
  CHECK(stored(">U1", "()", "\0\x01\xd7\x0b"s).scalar<std::string>() == "\U0001d70b");
  CHECK(stored("|S3", "()", "ab\0"s).scalar<std::string>() == "ab");
}

TEST_CASE("headers of other writers and versions are understood") {
  const std::string header = R"({"shape":(1L,1L),"fortran_order":False,"descr":"u1"})";
  CHECK(with_header(header, "\7").shape() == io::Shape{1, 1});
  const std::string length = static_cast<char>(header.size()) + "\0\0\0"s;
  CHECK(io::parse_npy("a", "\x93NUMPY\2\0"s + length + header + "\7").scalar<int>() == 7);
}

TEST_CASE("no value is silently changed") {
  CHECK_THROWS_WITH(single(2.5).scalar<int>(), "a.npy: element 0: expected an integer from "
                                               "-2147483648 to 2147483647, got 2.5");
  CHECK_THROWS_AS(single(std::int64_t{1} << 31).scalar<int>(), Error);
  CHECK_THROWS_AS(single(0x1p63).scalar<std::int64_t>(), Error);
  CHECK_THROWS_AS(single(-1).scalar<std::uint32_t>(), Error);
  CHECK_THROWS_AS(single(std::nan("")).scalar<int>(), Error);
  CHECK_THROWS_AS(single(1e39).scalar<float>(), Error);
  CHECK_THROWS_AS(single((std::int64_t{1} << 53) + 1).scalar<double>(), Error);
  CHECK_THROWS_WITH(single(Complex(1, 1)).scalar<double>(), ContainsSubstring("imaginary"));
  CHECK_THROWS_WITH(single(1).scalar<std::string>(), ContainsSubstring("expected text"));
  CHECK_THROWS_WITH(stored("|S1", "()", "1").scalar<int>(), ContainsSubstring("got text"));
}

TEST_CASE("a wrong shape is named beside the expected one") {
  const io::Array array = stored("|u1", "(2,)", "ab");
  CHECK_THROWS_WITH(array.values<int>({io::any_extent, 3}),
                    "a.npy: expected shape (n, 3), got (2,)");
  CHECK_THROWS_AS(array.scalar<int>(), Error);
}

TEST_CASE("a header that disagrees with its payload is refused") {
  CHECK_THROWS_WITH(stored("<f8", "(1000000000000,)", "12345678"),
                    ContainsSubstring("needs 8000000000000 bytes"));
  CHECK_THROWS_AS(stored("|u1", "(4294967296, 4294967296)", ""), Error); // 2^64 wraps to 0
  CHECK_THROWS_AS(stored("|u1", "(1,)", "ab"), Error);
  CHECK_THROWS_AS(stored("|u1", "(-1,)", ""), Error);
  CHECK_THROWS_AS(stored("|u1", "(99999999999999999999,)", ""), Error);
  CHECK_THROWS_AS(stored("<U0", "(1000000000000,)", ""), Error);
}

TEST_CASE("what is not a plain array is refused with the cause") {
  CHECK_THROWS_WITH(stored("|O", "()", ""), ContainsSubstring("the type '|O'"));
  CHECK_THROWS_WITH(stored("<f16", "(0,)", ""), ContainsSubstring("'f16'"));
  CHECK_THROWS_WITH(with_header("{'descr': [('x', '<f8')]}"), ContainsSubstring("structured"));
  CHECK_THROWS_WITH(with_header("{'descr': '<f8'}"), ContainsSubstring("expected the keys"));
  CHECK_THROWS_WITH(io::parse_npy("a", "PK\3\4"), ContainsSubstring(".npz archive"));
}

TEST_CASE("every truncation of a file is refused") {
  const std::string whole = io::format_npy({2}, std::vector{1.0, 2.0});
  for (std::size_t size = 0; size < whole.size(); ++size) {
    CHECK_THROWS_AS(io::parse_npy("a", whole.substr(0, size)), Error);
  }
}
