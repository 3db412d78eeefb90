#include "algorithm/chain/spectrum.hpp"

#include "algorithm/chain/class_spectrum.hpp"
#include "algorithm/chain/slow_modes.hpp"
#include "algorithm/chain/structure.hpp"

namespace markov {
namespace {

/// Finds the eigenvalues of modulus below 1, class by class.
class InnerSpectrum {
public:
    InnerSpectrum(const Context &context, const Chain &chain, Index wanted,
                  const ConvergeRules &rules)
        : context_(context), chain_(chain), rules_(rules), wanted_(wanted), balance_(chain),
          leaders_(wanted) {
        const Classes &classes = chain.classes();
        for (Index group = 0, count = count_real_classes(chain); group < count; ++group) {
            const Index size = std::ssize(real_members(chain, group));
            if (classes.is_closed(group) && size == classes.period(group))
                continue;
            const bool has_hubs = size < std::ssize(classes.members(group));
            if (!has_hubs && size == std::max<Index>(classes.period(group), 1))
                add_cycle(group);
            else
                add_class(group);
        }
    }

    /// Completes a spectrum that holds the unit roots.
    void finish(Spectrum &spectrum) {
        if (spectrum.values.size() == 1)
            spectrum.gap = least_deficit_;
        spectrum.converged = !has_failed_ && (gap_is_clear_ || spectrum.values.size() > 1);
        spectrum.products = products_;
        for (const Eigenvalue &one : leaders_.sorted()) {
            spectrum.values.push_back(one.value);
            spectrum.converged = spectrum.converged && one.is_found;
        }
    }

private:
    /// A transient class that is one cycle, or one state, has the roots of the cycle's probability.
    void add_cycle(Index group) {
        const Classes &classes = chain_.classes();
        const auto members = classes.members(group);
        CompensatedSum log_staying;
        double staying = 0;
        double leaving = 0;
        for (const Index from : members) {
            staying = leaving = 0;
            chain_.graph().value.for_each_in_row(from, [&](Index to, double probability, Index) {
                (classes.class_of(to) == group ? staying : leaving) += probability;
            });
            log_staying.add(leaving < staying ? std::log1p(-leaving) : std::log(staying));
        }
        const Index length = std::ssize(members);
        const double mean = log_staying.value() / static_cast<double>(length);
        const double deficit = length == 1 ? std::min(leaving, 1.0) : -std::expm1(mean);
        leaders_.add_circle(length, length == 1 ? staying : std::exp(mean), deficit);
        least_deficit_ = std::min(least_deficit_, deficit);
    }

    void add_class(Index group) {
        context_.progress.poll();
        const ClassMatrix matrix(chain_, group, balance_);
        Eigenvalues values = class_eigenvalues(context_, matrix, wanted_, rules_, products_);
        gap_is_clear_ &= refine_slow_modes(context_, chain_, group, matrix.scale(), values);
        // What an iteration has not found could be larger than its estimate.
        const bool are_all = std::ssize(values) == matrix.size() - matrix.unit_roots();
        has_failed_ |= !are_all && !std::ranges::all_of(values, &Eigenvalue::is_found);
        // A QR iteration that fails leaves zeros, which other classes' values would hide.
        has_failed_ |= !values.front().is_found && values.front().value == 0.0;
        for (const Eigenvalue &value : values) {
            leaders_.add(value);
            least_deficit_ = std::min(least_deficit_, value.deficit);
        }
    }

    const Context &context_;
    const Chain &chain_;
    const ConvergeRules &rules_;
    Index wanted_;
    Balance balance_;
    Leaders leaders_;
    double least_deficit_ = 1;
    Index products_ = 0;
    bool has_failed_ = false;
    bool gap_is_clear_ = true;
};

} // namespace

Spectrum leading_eigenvalues(const Context &context, const Chain &chain, Index count,
                             const ConvergeRules &rules) {
    const Index with_second = std::max<Index>(count, 2);
    Leaders unit_roots(with_second);
    for (Index group = 0; group < chain.classes().closed_count(); ++group)
        unit_roots.add_circle(chain.classes().period(group), 1, 0);
    Spectrum spectrum;
    for (const Eigenvalue &root : unit_roots.sorted())
        spectrum.values.push_back(root.value);
    const Index known = std::ssize(spectrum.values);
    if (known < with_second)
        InnerSpectrum(context, chain, with_second - known, rules).finish(spectrum);
    spectrum.values.resize(count);
    return spectrum;
}

} // namespace markov
