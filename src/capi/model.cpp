#include "capi/arguments.hpp"

using namespace markov;

namespace {

std::vector<const char *> pointers(const std::vector<std::string> &names) {
    std::vector<const char *> result(names.size());
    std::ranges::transform(names, result.begin(), &std::string::c_str);
    return result;
}

const markov_model::Description &describe(const markov_model &model) {
    return model.description.get([&] {
        const Hmm &hmm = model.resident.value;
        markov_model::Description description{std::string(hmm.emission->family()),
                                              std::string(hmm.emission->covariance()),
                                              hmm.parameters(),
                                              {},
                                              pointers(hmm.names.columns),
                                              pointers(hmm.names.symbols),
                                              pointers(hmm.names.covariates)};
        for (Parameter &parameter : description.parameters) {
            markov_array array = markov_vector(parameter.values.data(), MARKOV_FLOAT64, 0);
            array.rank = static_cast<std::int32_t>(parameter.shape.size());
            std::ranges::copy(parameter.shape, array.shape);
            description.views.push_back({parameter.name.c_str(), array});
        }
        return description;
    });
}

} // namespace

markov_status markov_model_create(markov_engine *engine, const markov_model_spec *spec,
                                  markov_model **model) {
    return guard([&] {
        const auto &owner = required(engine, "engine").engine;
        auto &result = required(model, "model");
        const auto given = read_struct(&required(spec, "spec"), "spec");
        result = new markov_model(
            owner,
            make_hmm(
                {&required(given.family, "spec.family"), optional_text(given.covariance),
                 read_parameters(given.parameters, given.parameter_count), given.normalise != 0,
                 Names{read_names(given.column_names, given.column_name_count, "column"),
                       read_names(given.symbol_names, given.symbol_name_count, "symbol"),
                       read_names(given.covariate_names, given.covariate_name_count, "covariate")},
                 workers_of(owner), optional_text(given.layers)}));
    });
}

void markov_model_destroy(markov_model *model) {
    delete model;
}

markov_status markov_model_describe(const markov_model *model, markov_model_info *info) {
    return guard([&] {
        const auto &description = describe(required(model, "model"));
        const Emission &emission = *model->resident.value.emission;
        markov_model_info value{};
        value.family = description.family.c_str();
        value.covariance = description.covariance.c_str();
        value.states = emission.states();
        value.columns = emission.columns();
        value.symbols = emission.symbols();
        value.components = emission.components();
        value.lags = emission.lags();
        value.layers = emission.layers().data();
        for (const Parameter &parameter : description.parameters)
            value.free_parameters += parameter.degrees_of_freedom;
        value.parameters = description.views.data();
        value.parameter_count = std::ssize(description.views);
        value.column_names = description.column_names.data();
        value.column_name_count = std::ssize(description.column_names);
        value.symbol_names = description.symbol_names.data();
        value.symbol_name_count = std::ssize(description.symbol_names);
        if (const auto &variation = model->resident.value.variation) {
            value.covariates = variation->covariates();
            value.transition_matrices = variation->matrices();
        }
        value.covariate_names = description.covariate_names.data();
        value.covariate_name_count = std::ssize(description.covariate_names);
        StructOutput(&required(info, "info"), "info").write(value);
    });
}

markov_status markov_model_get(const markov_model *model, const char *name,
                               const markov_array *values) {
    return guard([&] {
        const auto &description = describe(required(model, "model"));
        const auto &parameters = description.parameters;
        const auto found = std::ranges::find(parameters, &required(name, "name"), &Parameter::name);
        if (found == parameters.end())
            reject("a ", description.family, " model has no parameter \"", name, "\"");
        const auto output = ArrayView::output(values, "values");
        if (is_of_sparsity(found->name) && !output.holds_reals())
            output.require_integers_up_to(static_cast<Index>(std::ranges::max(found->values)));
        else
            output.require_reals();
        output.require_shape(found->shape);
        output.write_all(found->values);
    });
}

markov_status markov_model_set(const markov_model *model, const markov_parameter *parameters,
                               int64_t count, markov_model **changed) {
    return guard([&] {
        const markov_model &base = required(model, "model");
        auto &result = required(changed, "changed");
        result = new markov_model(
            base.engine, with_parameters(base.resident.value, read_parameters(parameters, count)));
    });
}
