// What the library's files share: one JSON object that begins with its format, version and kind.
#pragma once

#include "io/json.hpp"

#include <set>

namespace markov {

/// The keys of the document, each taken once, so that the unknown ones are left over.
class Fields {
public:
    /// Takes the header before any other check, so that a newer file is called newer and not
    /// broken.
    Fields(std::string_view source, std::string_view kind);

    bool has(const std::string &key) const {
        return object_->contains(key) && !taken_.contains(key);
    }
    const Json &take(const std::string &key);
    void require_none_left() const;

private:
    OwnedJson object_;
    std::set<std::string> taken_;
};

std::string read_string(const Json &value, std::string_view place);

// In these four, a number that is not finite is a string.
std::string number_to_json(double value);
std::string list_to_json(const std::vector<double> &values);
double read_number(const Json &value, std::string_view place);
std::vector<double> take_list(Fields &fields, const std::string &key);

Index take_count(Fields &fields, const std::string &key);

std::vector<Parameter> take_parameters(Fields &fields);

/// As 16 hexadecimal digits.
std::string fingerprint_text(std::uint64_t hash);

/// Returns read(fields). Any fault is MARKOV_ERROR_FORMAT, with a message that begins with
/// `origin`.
template <class Read>
auto read_document(std::string_view source, std::string_view origin, std::string_view kind,
                   const Read &read) try {
    Fields fields(source, kind);
    return read(fields);
} catch (const Error &error) {
    if (error.status() != MARKOV_ERROR_INVALID_ARGUMENT)
        throw;
    fail(MARKOV_ERROR_FORMAT, origin, ": ", error.what());
}

/// The opening brace and the header.
std::string header_lines(std::string_view kind);

/// Of any field but the last.
std::string field_line(std::string_view key, std::string_view value);

/// The field "parameters" as the last, and the closing brace.
std::string closing_parameters(const std::vector<Parameter> &parameters);

} // namespace markov
