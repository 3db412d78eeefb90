// Changes to bytes seldom leave a file well formed, so half of the changes replace a number.
#include <array>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

extern "C" size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t most_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t most_size,
                                          unsigned seed) {
    // clang-format off
    static constexpr std::array numbers{
        "0", "-0.0", "1", "-1", "2", "3", "0.5", "1000", "1e-17", "1e17", "0.9999999999999999",
        "1e-160", "1e160", "1e-308", "5e-324", "1.7e308", "-1.7e308", "2147483647", "2147483648",
        "4294967296", "4611686018427387904", "9223372036854775807", "18446744073709551615",
        "\"NaN\"", "\"Infinity\"", "\"-Infinity\"", "[]", "[1]", "1,1"};
    // clang-format on
    std::minstd_rand random(seed);
    std::string text(bytes, bytes + size);
    const size_t digit = text.find_first_of("0123456789", random() % (size + 1));
    if (digit == std::string::npos || random() % 2 == 0)
        return LLVMFuzzerMutate(bytes, size, most_size);
    constexpr std::string_view parts = "0123456789.e+-";
    const size_t start = text.find_last_not_of(parts, digit) + 1; // Wraps to 0 at the front.
    text.replace(start, text.find_first_not_of(parts, digit) - start,
                 numbers[random() % numbers.size()]);
    return text.copy(reinterpret_cast<char *>(bytes), most_size);
}
