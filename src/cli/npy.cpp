#include "cli/npy.hpp"

#include "cli/limits.hpp"
#include "cli/messages.hpp"
#include "cli/reading/cell.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

namespace markov::cli {
namespace {

constexpr size_t longest_header = 1 << 20;
/// The magic string, the version and the length, at their longest.
constexpr size_t longest_preamble = 12;

/// The Python dictionary that describes the array.
class Header {
public:
    /// Takes the header off the front of the file's bytes.
    Header(const std::string &path, std::string_view &bytes) : path_(path) {
        const auto take = [&](size_t count) {
            if (bytes.size() < count)
                fail("the file ends within its NumPy header");
            const std::string_view taken = bytes.substr(0, count);
            bytes.remove_prefix(count);
            return taken;
        };
        const int version = static_cast<unsigned char>(take(8)[6]);
        if (version < 1 || version > 3)
            fail("this is version " + std::to_string(version) +
                 " of NumPy's format, but only 1 to 3 are read");
        size_t length = 0;
        for (int byte = 0; byte < (version == 1 ? 2 : 4); ++byte)
            length |= size_t{static_cast<unsigned char>(take(1)[0])} << (8 * byte);
        if (length > longest_header)
            fail("the NumPy header claims " + std::to_string(length) + " bytes, but the limit is " +
                 std::to_string(longest_header));
        text_ = take(length);
    }

    [[noreturn]] void fail(const std::string &problem) const {
        throw Failure(path_ + ": " + problem);
    }

    std::string_view type() const {
        const std::string_view value = after("descr");
        if (value.starts_with('['))
            fail("the array has named fields; save a plain array of numbers");
        const size_t end = value.find_first_of("'\"", 1);
        if (end == std::string_view::npos || end < 3)
            damaged("descr");
        return value.substr(1, end - 1);
    }

    bool is_fortran_order() const {
        const std::string_view value = after("fortran_order");
        if (!value.starts_with("True") && !value.starts_with("False"))
            damaged("fortran_order");
        return value.starts_with("True");
    }

    std::vector<size_t> shape() const {
        std::string_view rest = after("shape");
        if (!rest.starts_with('('))
            damaged("shape");
        std::vector<size_t> sizes;
        // Python 2 wrote an L after a long integer.
        for (rest = skip(rest.substr(1), " "); !rest.starts_with(')'); rest = skip(rest, "L, ")) {
            const auto [stop, error] =
                std::from_chars(rest.data(), rest.data() + rest.size(), sizes.emplace_back());
            if (error != std::errc())
                damaged("shape");
            rest.remove_prefix(stop - rest.data());
        }
        return sizes;
    }

private:
    static std::string_view skip(std::string_view text, std::string_view letters) {
        return text.substr(std::min(text.find_first_not_of(letters), text.size()));
    }

    [[noreturn]] void damaged(std::string_view key) const {
        fail("the NumPy header has no readable " + quote(key));
    }

    /// The text from a key's value on.
    std::string_view after(std::string_view key) const {
        const size_t colon = text_.find(':', text_.find(key));
        if (colon == std::string_view::npos)
            damaged(key);
        return skip(text_.substr(colon + 1), " ");
    }

    const std::string &path_;
    std::string_view text_;
};

/// IEEE 754 binary16.
struct Half {
    uint16_t bits;

    explicit operator double() const {
        const int exponent = (bits >> 10) & 31;
        const int fraction = bits & 1023;
        const double sign = (bits >> 15) != 0 ? -1 : 1;
        if (exponent == 31)
            return fraction == 0 ? sign * std::numeric_limits<double>::infinity()
                                 : std::numeric_limits<double>::quiet_NaN();
        return sign * (exponent == 0 ? std::ldexp(fraction, -24)
                                     : std::ldexp(fraction + 1024, exponent - 25));
    }
};

template <class T>
double load(const char *bytes, bool swaps) {
    std::array<char, sizeof(T)> copy;
    std::memcpy(copy.data(), bytes, sizeof(T));
    if (swaps)
        std::reverse(copy.begin(), copy.end());
    return static_cast<double>(std::bit_cast<T>(copy));
}

struct ElementType {
    std::string_view code;
    size_t size;
    double (*load)(const char *bytes, bool swaps);
};

template <class T>
constexpr ElementType element(std::string_view code) {
    return {code, sizeof(T), load<T>};
}

constexpr std::array element_types{
    element<double>("f8"),   element<float>("f4"),    element<Half>("f2"),
    element<int64_t>("i8"),  element<int32_t>("i4"),  element<int16_t>("i2"),
    element<int8_t>("i1"),   element<uint64_t>("u8"), element<uint32_t>("u4"),
    element<uint16_t>("u2"), element<uint8_t>("u1"),  element<uint8_t>("b1")};

} // namespace

NpyArray read_npy(const Source &source, const ReadOptions &options) {
    refuse_skipping(source.name(), options, "a .npy file");
    const std::string head = source.head(longest_preamble + longest_header);
    std::string_view rest = head;
    const Header header(source.name(), rest);
    const size_t start = head.size() - rest.size();
    const uint64_t size = source.size() - start;
    const std::string_view type_name = header.type();
    const auto *const type =
        std::ranges::find(element_types, type_name.substr(1), &ElementType::code);
    if (type == element_types.end())
        header.fail("the array's type is " + quote(type_name) +
                    ", but only reals, integers and booleans of up to 64 bits are read; convert "
                    "it with astype(float)");
    const std::vector<size_t> shape = header.shape();
    if (shape.size() != 1 && shape.size() != 2)
        header.fail("the array has " + counted(std::ssize(shape), "dimension") +
                    ", but only vectors and matrices are read");

    NpyArray array{shape[0], shape.size() == 2 ? shape[1] : 1, shape.size() == 1, {}};
    if (array.rows == 0 || array.columns == 0)
        header.fail("the array is empty");
    // Dividing first keeps a false shape from overflowing.
    if (array.rows > size / type->size / array.columns ||
        array.rows * array.columns * type->size != size)
        header.fail("the header promises " + std::to_string(array.rows) + " x " +
                    std::to_string(array.columns) + " values of " +
                    counted(static_cast<int64_t>(type->size), "byte") + ", but the file holds " +
                    counted(static_cast<int64_t>(size), "byte") + " after it");
    if (array.columns > most_cells)
        header.fail("the array has " + std::to_string(array.columns) +
                    " columns, but the limit is " + std::to_string(most_cells));
    std::vector<char> bytes(size);
    source.read(start, bytes);

    const bool swaps = type_name[0] == (std::endian::native == std::endian::little ? '>' : '<');
    const bool by_column = header.is_fortran_order();
    const size_t row_stride = type->size * (by_column ? 1 : array.columns);
    const size_t column_stride = type->size * (by_column ? array.rows : 1);
    array.values.reserve(array.rows * array.columns);
    for (size_t row = 0; row < array.rows; ++row)
        for (size_t column = 0; column < array.columns; ++column)
            array.values.push_back(
                type->load(&bytes[row * row_stride + column * column_stride], swaps));
    for (const std::string &spelling : options.missing)
        if (const auto code = parse_number(spelling))
            std::ranges::replace(array.values,
                                 type->code == "f4" ? static_cast<float>(*code) : *code,
                                 std::numeric_limits<double>::quiet_NaN());
    return array;
}

} // namespace markov::cli
