#include "io/model_file.hpp"

#include "io/document.hpp"

namespace markov {
namespace {

constexpr std::string_view hmm_kind = "hmm";

std::vector<std::string> take_names(Fields &fields, const std::string &key) {
    if (!fields.has(key))
        return {};
    const Json &list = fields.take(key);
    if (!list.is_array())
        reject_json(list, key, "an array of strings");
    std::vector<std::string> names;
    for (const Json &name : list)
        names.push_back(read_string(name, text(key, "[", names.size(), "]")));
    return names;
}

std::string take_optional_string(Fields &fields, const std::string &key) {
    return fields.has(key) ? read_string(fields.take(key), key) : "";
}

Hmm take_hmm(Fields &fields, const Workers &workers) {
    const std::string family = read_string(fields.take("family"), "family");
    const std::string covariance = take_optional_string(fields, "covariance");
    const std::string layers = take_optional_string(fields, "layers");
    Names names{take_names(fields, "column_names"), take_names(fields, "symbol_names"),
                take_names(fields, "covariate_names")};
    const auto parameters = take_parameters(fields);
    fields.require_none_left();
    GivenParameters given;
    for (const Parameter &parameter : parameters)
        given.add(parameter.view());
    return make_hmm(
        {family, covariance, std::move(given), false, std::move(names), workers, layers});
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
        text(header_lines(hmm_kind), field_line("family", json_string(emission.family())));
    if (!emission.covariance().empty())
        result += field_line("covariance", json_string(emission.covariance()));
    if (!emission.layers().empty())
        result += field_line("layers", json_string(emission.layers()));
    result += names_line("column_names", model.names.columns);
    result += names_line("symbol_names", model.names.symbols);
    result += names_line("covariate_names", model.names.covariates);
    return result + closing_parameters(model.parameters());
}

Hmm model_from_json(std::string_view source, std::string_view origin, const Workers &workers) {
    return read_document(source, origin, hmm_kind,
                         [&](Fields &fields) { return take_hmm(fields, workers); });
}

} // namespace markov
