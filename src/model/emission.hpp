// What an emission family supplies on the host.
#pragma once

#include "base/random.hpp"
#include "model/data.hpp"
#include "model/density.hpp"
#include "model/priors.hpp"

#include <memory>
#include <set>

namespace markov {

/// A state with less posterior weight than this counts as unused, and keeps its parameters.
inline constexpr double least_usable_weight = 1e-20;

/// An emission's parameters as the kernels read them.
struct PackedEmission {
    Density density = Density::log_likelihood;
    /// The parameters in each state's block.
    Index stride = 0;
    std::vector<double> blocks;
    /// Subtracted from each column in float64, before any narrowing. Empty means zeros.
    std::vector<double> centres;
    /// The values that the CPU's kernels hold for each row while they work.
    Index scratch_per_row = 0;
};

/// The points about which statistics are centred, laid out as the family chooses. Empty means the
/// family's own choice.
using Pivots = std::vector<double>;

struct UpdateRules {
    /// The names of the parameters to keep.
    std::set<std::string, std::less<>> fixed;
    /// 0 means relative to each column's variance.
    double variance_floor = 0;
    Priors priors = {};
};

/// What a column's values are. Discrete ones are whole numbers from 0, and circular ones are
/// angles in radians. Zero-inflated ones are positive reals, or exactly 0 with some probability.
enum class Support { continuous, discrete, circular, zero_inflated };

class Emission;

/// The result of an M-step, and where it had to step in.
struct EmissionUpdate {
    std::shared_ptr<const Emission> emission;
    Index unused_states = 0;
    Index floored_states = 0;
    Index ridged_states = 0;
};

/// The immutable, checked emission parameters of all states. Statistics are the blocks that Density
/// describes, state after state. Every member that takes data requires check(data) first.
class Emission : public std::enable_shared_from_this<Emission> {
public:
    virtual ~Emission() = default;

    Index states() const { return states_; }
    Index columns() const { return columns_; }
    const std::vector<Parameter> &parameters() const { return parameters_; }
    virtual std::string_view family() const = 0;
    virtual std::string_view covariance() const { return ""; }
    virtual Index symbols() const { return 0; }
    /// 0 unless each state is a mixture.
    virtual Index components() const { return 0; }
    /// The last columns, on which the density of the others is conditional.
    virtual Index regressors() const { return 0; }
    /// The earlier rows of its sequence on which a row's density depends. The members here read
    /// them from the data, and the kernels read Data::with_lags().
    virtual Index lags() const { return 0; }
    /// Empty unless a network gives the densities.
    virtual std::string_view layers() const { return ""; }
    /// The earlier and the later rows that a network reads with each row. Unlike lags(), they cost
    /// no row its density.
    virtual Index rows_before() const { return 0; }
    virtual Index rows_after() const { return 0; }
    /// The rows that have a density.
    virtual Index scored_rows(const Data &data) const;

    /// Refuses data that this emission cannot have produced, naming the first bad value.
    void check(const Data &data) const;

    /// The plain definition: each state's log-density of one row.
    virtual void log_densities(const Data &data, Index row, std::span<double> result) const = 0;

    /// If draws are whole numbers, a bound that they do not pass.
    virtual std::optional<Index> largest_draw() const { return std::nullopt; }
    virtual void sample(Index state, Random &random, std::span<double> row) const = 0;
    /// For families whose sample() refuses. `given` holds a multinomial's trials, or a regression's
    /// regressors and then its earlier responses, the latest first.
    virtual void sample_given(Index state, Random &random, std::span<const double> given,
                              std::span<double> row) const;

    virtual Support support(Index column) const;
    /// The probability that a column, taken alone, holds `value` or less: any number but NaN. An
    /// angle is taken from -pi to pi. By default this and the next two refuse as unsupported.
    virtual double cdf(Index state, Index column, double value) const;
    /// 1 - cdf(), but accurate in the far upper tail.
    virtual double survival(Index state, Index column, double value) const;
    /// For an angle, the mean direction. NaN if there is no mean.
    virtual double mean(Index state, Index column) const;

    /// A row of coordinates for each row of data, in which a fit's starts look for groups; NaN is
    /// missing. Empty means the data itself.
    virtual std::vector<double> coordinates(const Data &data) const;
    /// The key by which a fit orders the states.
    virtual double location(Index state) const = 0;
    /// The deviation of a column given the others, where a fit can shrink it to nothing; else 1.
    virtual double width(Index state, Index column) const;
    /// For each entry of a parameter, the standard error that one observation leaves. Empty for
    /// probabilities and rates, where that is the square root of the value.
    virtual std::vector<double> units(std::string_view parameter) const;

    virtual Index statistics_per_state() const = 0;
    /// The plain definition: adds one row, with each state's weight, to the statistics.
    virtual void accumulate(const Data &data, Index row, std::span<const double> weights,
                            const Pivots &pivots, std::span<double> statistics) const = 0;
    /// Not empty if the statistics would cancel too much, and should be gathered again about these.
    virtual Pivots better_pivots(std::span<const double> statistics, const Pivots &pivots) const;
    virtual EmissionUpdate maximise(const Data &data, std::span<const double> statistics,
                                    const Pivots &pivots, const UpdateRules &rules) const = 0;

    /// The priors that maximise() honours.
    virtual std::vector<PriorForm> prior_forms() const;
    /// Refuses priors whose entries are valid one by one, but not together.
    virtual void check_priors(const Priors &priors) const;
    /// Up to a constant: what maximise() adds to the expected log-density that it maximises.
    virtual double log_prior(const Priors &priors) const;

    /// Rounding the parameters and the data by a relative e moves a deviation, in standard
    /// deviations, by about e times this. Infinite if float32's range cannot hold them.
    virtual double float32_leverage(const Data &data) const;
    /// Whether pack() depends on the data, through its patterns of missing values.
    virtual bool uses_patterns(const Data &data) const;
    /// Whether pack() depends on the data in any way.
    virtual bool packs_for(const Data &data) const { return uses_patterns(data); }
    virtual PackedEmission pack(const Data &data, const Pivots &pivots, bool for_float32) const = 0;
    /// Adds to each sequence's score what the kernels leave out.
    virtual void add_shared_log_density(const Data &data, std::span<double> scores) const;

protected:
    Emission(Index states, Index columns, std::vector<Parameter> parameters);

private:
    virtual void check_values(const Data &data) const = 0;

    Index states_;
    Index columns_;
    std::vector<Parameter> parameters_;
};

/// What settles the shapes of a family's parameters.
struct EmissionForm {
    Index states = 0;
    /// Empty means the family's default.
    std::string_view covariance;
    /// The alphabet's size; 0 means as the data or the parameters show.
    Index symbols = 0;
    /// As the caller wrote it, which may be a list with a family for each column.
    std::string_view family = {};
    /// For a neutral mixture, where 0 means the default, and for a neutral regression.
    Index components = 0;
    Index lags = 0;
    /// For a network.
    std::string_view layers = {};
};

struct Family {
    std::string_view name;
    /// Takes the family's parameters out of `given`, and checks them.
    std::shared_ptr<const Emission> (*create)(const EmissionForm &form, GivenParameters &given,
                                              bool normalise);
    /// Identical states under which all of `data` is possible, as the base of a fit's starts. It
    /// checks the data.
    std::shared_ptr<const Emission> (*neutral)(const EmissionForm &form, const Data &data);
    bool has_covariance = false;
    bool has_column_per_state = false;
};

/// Refuses an unknown name, and a covariance for a family that has none.
const Family &find_family(std::string_view name, std::string_view covariance);

} // namespace markov
