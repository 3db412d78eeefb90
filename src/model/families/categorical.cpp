// One column of symbols from a finite alphabet.
#include "base/tails.hpp"
#include "model/families/counts.hpp"
#include "model/families/families.hpp"

#include <algorithm>
#include <numeric>

namespace markov {
namespace {

/// Symbols pass through the kernels as real numbers, and float32 holds integers up to here.
constexpr Index most_symbols = Index{1} << 24;

void check_symbols(const Data &data, Index symbols) {
    const auto limit = static_cast<double>(symbols);
    if (data.range().least < 0 || data.range().most >= limit || !data.is_integral())
        data.reject_first(
            [&](double value) { return value < 0 || value >= limit || value > std::floor(value); },
            text("the alphabet has ", symbols, " symbols, numbered 0 to ", symbols - 1));
}

class Categorical final : public OutcomeEmission {
public:
    explicit Categorical(const Parameter &probabilities) : OutcomeEmission(probabilities, 1) {}

    std::string_view family() const override { return categorical_family.name; }
    Index symbols() const override { return outcomes(); }

    void log_densities(const Data &data, Index row, std::span<double> result) const override {
        const double symbol = data.at(row);
        for (Index state = 0; state < states(); ++state)
            result[state] =
                std::isnan(symbol) ? 0 : std::log(of_state(state)[static_cast<Index>(symbol)]);
    }

    std::optional<Index> largest_draw() const override { return outcomes() - 1; }

    void sample(Index state, Random &random, std::span<double> row) const override {
        const auto &totals = running_totals_.get([this] {
            std::vector<double> all(states() * outcomes());
            for (Index each = 0; each < states(); ++each)
                std::partial_sum(of_state(each).begin(), of_state(each).end(),
                                 &all[each * outcomes()]);
            return all;
        });
        row[0] = static_cast<double>(
            random.choose(std::span(totals).subspan(state * outcomes(), outcomes())));
    }

    Support support(Index) const override { return Support::discrete; }

    double cdf(Index state, Index, double value) const override {
        return symbol_tails(of_state(state), value).lower;
    }

    double survival(Index state, Index, double value) const override {
        return symbol_tails(of_state(state), value).upper;
    }

    double mean(Index state, Index) const override { return mean_symbol(of_state(state)); }

    double location(Index state) const override { return mean(state, 0); }

    void accumulate(const Data &data, Index row, std::span<const double> weights, const Pivots &,
                    std::span<double> statistics) const override {
        const double symbol = data.at(row);
        for (Index state = 0; state < states() && !std::isnan(symbol); ++state)
            statistics[state * outcomes() + static_cast<Index>(symbol)] += weights[state];
    }

    EmissionUpdate maximise(const Data &, std::span<const double> statistics, const Pivots &,
                            const UpdateRules &rules) const override {
        return maximised<Categorical>(statistics, rules);
    }

    PackedEmission pack(const Data &, const Pivots &, bool) const override {
        PackedEmission packed{Density::categorical, outcomes(), parameters()[0].values, {}};
        for (double &value : packed.blocks)
            value = std::log(value);
        return packed;
    }

private:
    void check_values(const Data &data) const override { check_symbols(data, outcomes()); }

    Lazy<std::vector<double>> running_totals_;
};

void check_alphabet(Index symbols) {
    if (symbols > most_symbols)
        reject("the alphabet has ", symbols, " symbols, but the limit is ", most_symbols);
}

std::shared_ptr<const Emission> create_categorical(const EmissionForm &form, GivenParameters &given,
                                                   bool normalise) {
    const ArrayView probabilities = given.take("probabilities");
    const Index symbols = columns_per_state(probabilities, form.states);
    check_alphabet(symbols);
    return std::make_shared<Categorical>(
        read_distributions(probabilities, {form.states, symbols}, normalise));
}

std::shared_ptr<const Emission> neutral_categorical(const EmissionForm &form, const Data &data) {
    check_alphabet(form.symbols);
    check_symbols(data, form.symbols > 0 ? form.symbols : most_symbols);
    const Index symbols =
        form.symbols > 0 ? form.symbols : static_cast<Index>(std::max(data.range().most, 0.0)) + 1;
    const Parameter flat{
        "probabilities", {form.states, symbols}, std::vector<double>(form.states * symbols, 1)};
    auto emission =
        std::make_shared<Categorical>(read_distributions(flat.view(), flat.shape, true));
    emission->check(data);
    return emission;
}

} // namespace

const Family categorical_family{"categorical", create_categorical, neutral_categorical};

} // namespace markov
