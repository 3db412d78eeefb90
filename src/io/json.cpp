#include "io/json.hpp"

#include <algorithm>

namespace markov {
namespace {

constexpr std::size_t most_depth = 32;

[[noreturn]] void reject_at(std::string_view source, std::size_t offset, std::string_view fault) {
    const std::string_view before = source.substr(0, offset);
    const std::size_t line_start = before.rfind('\n') + 1; // Wraps to 0 on the first line.
    reject("line ", std::ranges::count(before, '\n') + 1, ", column ",
           before.size() - line_start + 1, ": ", fault);
}

/// The parser's reason, without its prefix and the raw input, which may be long or not UTF-8.
std::string_view syntax_fault(std::string_view message) {
    message = message.substr(0, message.find("; last read"));
    const auto dash = message.find(" - ");
    return dash == std::string_view::npos ? message : message.substr(dash + 3);
}

/// Builds the document from the parser's events, because its own builder keeps the last of two
/// equal keys and nests without limit.
class StrictBuilder final : public nlohmann::json_sax<Json> {
public:
    StrictBuilder(std::string_view source, Json &root) : source_(source), root_(root) {}

    bool null() override { return add(nullptr); }
    bool boolean(bool value) override { return add(value); }
    bool number_integer(std::int64_t value) override { return add(value); }
    bool number_unsigned(std::uint64_t value) override { return add(value); }
    bool number_float(double value, const std::string &) override { return add(value); }
    bool string(std::string &value) override { return add(std::move(value)); }
    bool binary(binary_t &) override { return false; }
    bool start_object(std::size_t) override { return open(Json::object()); }
    bool end_object() override { return close(); }
    bool start_array(std::size_t) override { return open(Json::array()); }
    bool end_array() override { return close(); }

    bool key(std::string &name) override {
        open_.back().key = name;
        if (open_.back().value->contains(name))
            reject("the key \"", place(), "\" is given twice");
        return true;
    }

    bool parse_error(std::size_t bytes_read, const std::string &,
                     const Json::exception &error) override {
        constexpr int number_overflow = 406;
        reject_at(source_, bytes_read - 1,
                  bytes_read > source_.size()   ? "the text ends too soon"
                  : error.id == number_overflow ? "the number is too large for float64"
                                                : syntax_fault(error.what()));
    }

private:
    struct Container {
        Json *value;
        /// In an object, the key being read.
        std::string key;
    };

    Json &next_slot() {
        if (open_.empty())
            return root_;
        Json &parent = *open_.back().value;
        return parent.is_array() ? parent.emplace_back() : parent[open_.back().key];
    }

    bool add(Json value) {
        next_slot() = std::move(value);
        return true;
    }

    bool open(Json empty) {
        Json &slot = next_slot() = std::move(empty);
        if (open_.size() == most_depth)
            reject(place(), " is nested more than ", most_depth, " deep");
        open_.push_back({&slot, {}});
        return true;
    }

    bool close() {
        open_.pop_back();
        return true;
    }

    std::string place() const {
        std::string path;
        for (const auto &[value, key] : open_)
            path += value->is_array() ? text("[", value->size() - 1, "]")
                                      : text(path.empty() ? "" : ".", key);
        return path;
    }

    std::string_view source_;
    Json &root_;
    std::vector<Container> open_;
};

void read_numbers(const Json &value, std::size_t axis, Parameter &parameter,
                  const std::string &place) {
    const Index extent = parameter.shape[axis];
    if (!value.is_array())
        reject_json(value, place, "an array");
    if (std::ssize(value) != extent)
        reject(place, " has ", value.size(), " entries, but the first of its kind has ", extent);
    for (Index index = 0; index < extent; ++index) {
        const Json &entry = value[index];
        if (axis + 1 < parameter.shape.size())
            read_numbers(entry, axis + 1, parameter, text(place, "[", index, "]"));
        else if (entry.is_number())
            parameter.values.push_back(entry.get<double>());
        else
            reject_json(entry, text(place, "[", index, "]"), "a number");
    }
}

void write_numbers(std::span<const double> values, std::span<const Index> shape,
                   const std::string &indent, std::string &result) {
    if (shape.empty()) {
        // "-0" would read back as the integer 0.
        result += values[0] == 0 && std::signbit(values[0]) ? "-0.0" : number_text(values[0]);
        return;
    }
    const bool is_innermost = shape.size() == 1;
    const std::string deeper = indent + "  ";
    result += is_innermost ? "[" : "[\n" + deeper;
    const std::string separator = is_innermost ? ", " : ",\n" + deeper;
    for (Index index = 0; index < shape[0]; ++index) {
        const std::size_t size = values.size() / shape[0];
        if (index > 0)
            result += separator;
        write_numbers(values.subspan(index * size, size), shape.subspan(1), deeper, result);
    }
    result += is_innermost ? "]" : "\n" + indent + "]";
}

void remove_children(Json &value) noexcept {
    if (auto *const array = value.get_ptr<Json::array_t *>())
        for (Json &child : *array)
            remove_children(child);
    if (auto *const object = value.get_ptr<Json::object_t *>())
        for (auto &[key, child] : *object)
            remove_children(child);
    value.clear();
}

} // namespace

void DeleteJson::operator()(Json *value) const noexcept {
    remove_children(*value);
    delete value;
}

OwnedJson parse_json(std::string_view source) {
    // The parser would take it for the end, and overlook whatever follows.
    if (const auto nul = source.find('\0'); nul != std::string_view::npos)
        reject_at(source, nul, "a NUL byte, which JSON cannot hold");
    OwnedJson root(new Json);
    StrictBuilder builder(source, *root);
    Json::sax_parse(source, &builder);
    return root;
}

void reject_json(const Json &value, std::string_view place, std::string_view wanted) {
    constexpr std::size_t longest_shown = 60;
    const std::string found = value.is_structured() ? text("an ", value.type_name()) : value.dump();
    reject(place, " is ", found.size() <= longest_shown ? found : "a long string", ", but must be ",
           wanted);
}

Parameter parameter_from_json(const Json &value, const std::string &name) {
    Parameter parameter{name, {}, {}};
    for (const Json *first = &value; first->is_array(); first = &first->front()) {
        parameter.shape.push_back(std::ssize(*first));
        if (first->empty())
            break;
    }
    if (parameter.shape.size() > MARKOV_MAX_RANK)
        reject(name, " has ", parameter.shape.size(), " dimensions, but the limit is ",
               MARKOV_MAX_RANK);
    if (value.is_array())
        read_numbers(value, 0, parameter, name);
    else if (value.is_number())
        parameter.values.push_back(value.get<double>());
    else
        reject_json(value, name, "an array of numbers");
    return parameter;
}

std::string parameter_to_json(const Parameter &parameter, const std::string &indent) {
    std::string result;
    write_numbers(parameter.values, parameter.shape, indent, result);
    return result;
}

std::string json_string(std::string_view value) {
    return Json(value).dump();
}

} // namespace markov
