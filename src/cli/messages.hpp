// What the tool says on standard error, and the pieces that messages are made of.
#pragma once

#include "cli/text.hpp"

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace markov::cli {

/// The command could not be carried out, usually because of its input. The tool exits with 1.
struct Failure : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The command line is wrong whatever the files hold. The tool exits with 2.
struct UsageError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Text that cannot steer a terminal. Control characters, but for those `kept`, are spelled out as
/// in JSON, and bytes that are not UTF-8 become U+FFFD.
std::string printable(std::string_view text, std::string_view kept = "");

/// Writes a line to standard error, in the tool's name.
void say(const std::string &message);

/// Tells the user of a choice that the tool made, or of something that deserves a look.
void notice(const std::string &message);

/// From now on notices go into this list instead, or with null to standard error again.
void hold_notices(std::vector<std::string> *list);

/// The user's text in quotation marks, on one line and cut short if it is long.
inline std::string quote(std::string_view text) {
    constexpr size_t longest = 60;
    std::string result = "'";
    for (const char byte : text) {
        if (result.size() > longest && !is_utf8_continuation(byte))
            return printable(result) + "...'";
        result += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
    }
    return printable(result) + "'";
}

/// The first few names, quoted and separated by commas.
inline std::string quote_list(const std::vector<std::string> &names) {
    constexpr size_t most = 20;
    std::string result;
    for (size_t index = 0; index < names.size() && index < most; ++index)
        result += (index == 0 ? "" : ", ") + quote(names[index]);
    return names.size() > most ? result + ", ..." : result;
}

/// "1 row", "2 rows".
inline std::string counted(int64_t count, const std::string &noun) {
    return std::to_string(count) + " " + noun + (count == 1 ? "" : "s");
}

} // namespace markov::cli
