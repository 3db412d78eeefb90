#include "io/model_file.hpp"

#include "io/json.hpp"

namespace markov {
namespace {

constexpr std::string_view format_name = "libmarkov";
constexpr std::uint64_t format_version = 1;
constexpr std::string_view hmm_kind = "hmm";

/// The keys of the document, each taken once, so that the unknown ones are left over.
class Fields {
public:
    explicit Fields(Json document) : object_(std::move(document)) {
        if (!object_.is_object())
            reject_json(object_, "the document", "an object");
    }

    bool has(const std::string &key) const { return object_.contains(key); }

    Json take(const std::string &key) {
        if (!has(key))
            reject("the key \"", key, "\" is missing");
        Json value = std::move(object_[key]);
        object_.erase(key);
        return value;
    }

    void require_none_left() const {
        if (!object_.empty())
            reject("the key ", json_string(object_.begin().key()), " is unknown");
    }

private:
    Json object_;
};

std::string read_string(const Json &value, std::string_view place) {
    if (!value.is_string())
        reject_json(value, place, "a string");
    auto result = value.get<std::string>();
    if (result.find('\0') != std::string::npos)
        reject_json(value, place, "a string without NUL");
    return result;
}

std::vector<std::string> take_names(Fields &fields, const std::string &key) {
    const Json list = fields.has(key) ? fields.take(key) : Json::array();
    if (!list.is_array())
        reject_json(list, key, "an array of strings");
    std::vector<std::string> names;
    for (const Json &name : list)
        names.push_back(read_string(name, text(key, "[", names.size(), "]")));
    return names;
}

std::vector<Parameter> read_parameters(const Json &object) {
    if (!object.is_object())
        reject_json(object, "parameters", "an object");
    std::vector<Parameter> parameters;
    for (const auto &entry : object.items())
        parameters.push_back(parameter_from_json(entry.value(), entry.key()));
    return parameters;
}

/// Comes before any other check, so that a newer file is called newer and not broken.
void take_header(Fields &fields, std::string_view wanted_kind) {
    if (const Json format = fields.take("format"); read_string(format, "format") != format_name)
        reject_json(format, "format", json_string(format_name));
    const Json version = fields.take("version");
    if (!version.is_number_unsigned() || version.get<std::uint64_t>() == 0)
        reject_json(version, "version", "a whole number from 1");
    if (version.get<std::uint64_t>() > format_version)
        reject("version is ", version.dump(), ", which needs a newer libmarkov; this one reads ",
               "up to version ", format_version);
    if (const Json kind = fields.take("kind"); read_string(kind, "kind") != wanted_kind)
        reject_json(kind, "kind", json_string(wanted_kind));
}

Hmm take_hmm(Fields &fields, const Workers &workers) {
    const std::string family = read_string(fields.take("family"), "family");
    const std::string covariance =
        fields.has("covariance") ? read_string(fields.take("covariance"), "covariance") : "";
    Names names{take_names(fields, "column_names"), take_names(fields, "symbol_names"),
                take_names(fields, "covariate_names")};
    const auto parameters = read_parameters(fields.take("parameters"));
    fields.require_none_left();
    GivenParameters given;
    for (const Parameter &parameter : parameters)
        given.add(parameter.view());
    return make_hmm({family, covariance, std::move(given), false, std::move(names), workers});
}

std::string field_line(std::string_view key, std::string_view value) {
    return text("  ", json_string(key), ": ", value, ",\n");
}

std::string names_line(std::string_view key, const std::vector<std::string> &names) {
    std::string list;
    for (const std::string &name : names)
        list += text(list.empty() ? "" : ", ", json_string(name));
    return names.empty() ? "" : field_line(key, text("[", list, "]"));
}

} // namespace

std::string model_to_json(const Hmm &model) {
    const Emission &emission = *model.emission;
    std::string result =
        text("{\n", field_line("format", json_string(format_name)),
             field_line("version", text(format_version)), field_line("kind", json_string(hmm_kind)),
             field_line("family", json_string(emission.family())));
    if (!emission.covariance().empty())
        result += field_line("covariance", json_string(emission.covariance()));
    result += names_line("column_names", model.names.columns);
    result += names_line("symbol_names", model.names.symbols);
    result += names_line("covariate_names", model.names.covariates);
    const std::string indent = "    ";
    std::string_view opening = "  \"parameters\": {\n";
    for (const Parameter &parameter : model.parameters()) {
        result += text(opening, indent, json_string(parameter.name), ": ");
        result += parameter_to_json(parameter, indent);
        opening = ",\n";
    }
    result += "\n  }\n}\n";
    return result;
}

Hmm model_from_json(std::string_view source, std::string_view origin, const Workers &workers) try {
    Fields fields(parse_json(source));
    take_header(fields, hmm_kind);
    return take_hmm(fields, workers);
} catch (const Error &error) {
    if (error.status() != MARKOV_ERROR_INVALID_ARGUMENT)
        throw;
    fail(MARKOV_ERROR_FORMAT, origin, ": ", error.what());
}

} // namespace markov
