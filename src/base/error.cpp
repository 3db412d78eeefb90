#include "base/error.hpp"

#include <array>
#include <charconv>
#include <cmath>

namespace markov {

std::string number_text(double value) {
    if (std::isnan(value))
        return "NaN";
    std::array<char, 32> buffer{};
    return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value).ptr};
}

} // namespace markov
