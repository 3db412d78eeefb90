#include "algorithm/chain/spectrum.hpp"

#include "algorithm/chain/arnoldi.hpp"
#include "algorithm/chain/schur.hpp"
#include "algorithm/chain/slow_modes.hpp"
#include "algorithm/chain/structure.hpp"
#include "base/process.hpp"
#include "base/random.hpp"

namespace markov {
namespace {

/// Rounding can move the eigenvalues of a matrix that is far from symmetric a long way, however
/// small their residuals. Then a second solve, which rounds otherwise, puts them somewhere else.
void require_agreement(Eigenvalues &values, const Eigenvalues &again, double allowed) {
    for (Index place = 0; place < std::ssize(values); ++place) {
        const Index other = std::min(place, std::ssize(again) - 1);
        values[place].is_found = values[place].is_found && again[other].is_found &&
                                 std::abs(values[place].deficit - again[other].deficit) <= allowed;
    }
}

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
            if (std::ssize(classes.members(group)) == std::max<Index>(classes.period(group), 1) &&
                size == std::ssize(classes.members(group)))
                add_cycle(group);
            else
                add_class(group);
        }
    }

    /// Appends the leaders, and sets the rest of the spectrum as if there were one unit root.
    void finish(Spectrum &spectrum) {
        for (const Eigenvalue &one : leaders_.sorted()) {
            spectrum.values.push_back(one.value);
            spectrum.converged = spectrum.converged && one.is_found;
        }
        spectrum.converged = spectrum.converged && !has_failed_;
        spectrum.products = products_;
        spectrum.gap = least_deficit_;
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
        ClassMatrix matrix(chain_, group, balance_);
        const Index inner = matrix.size() - matrix.unit_roots();
        // A period's rotations of an eigenvalue are eigenvalues too, and tie with it.
        const Index wanted = round_up(std::min(wanted_, inner), matrix.period());
        const Index quick_size = matrix.is_symmetric() ? 512 : 256;
        const Index bearable_size = 4 * quick_size;
        Eigenvalues values;
        if (matrix.size() > quick_size && 2 * arnoldi_basis_size(wanted) < inner) {
            values = by_iteration(matrix, wanted);
            if (!std::ranges::all_of(values, &Eigenvalue::is_found) &&
                matrix.size() <= bearable_size)
                values.clear();
        }
        if (values.empty())
            values = directly(matrix);
        refine_slow_modes(context_, chain_, group, matrix.scale(), values);
        // What an iteration has not found could be larger than its estimate.
        has_failed_ = has_failed_ || (std::ssize(values) < inner && !values.front().is_found);
        for (const Eigenvalue &value : values) {
            leaders_.add(value);
            least_deficit_ = std::min(least_deficit_, value.deficit);
        }
    }

    double agreement(const ClassMatrix &matrix) const {
        constexpr double least = 1e-7; // Rounding moves a double root by about 1e-8.
        return matrix.scale() * std::max(least, 100 * rules_.tolerance);
    }

    Eigenvalues by_iteration(const ClassMatrix &matrix, Index wanted) {
        require_memory(matrix.size(), arnoldi_basis_size(wanted));
        Eigenvalues values = arnoldi_eigenvalues(context_, matrix, wanted, rules_, products_);
        if (!matrix.is_symmetric() && values.front().is_found) {
            ClassMatrix transposed = matrix;
            transposed.transpose();
            require_agreement(values,
                              arnoldi_eigenvalues(context_, transposed, wanted, rules_, products_),
                              agreement(matrix));
        }
        return values;
    }

    Eigenvalues directly(const ClassMatrix &matrix) const {
        constexpr Index copies = 4;
        require_memory(matrix.size(), copies * matrix.size());
        Eigen::MatrixXd dense = matrix.dense();
        Eigenvalues values = solve(matrix, dense);
        if (!matrix.is_symmetric()) {
            context_.progress.poll();
            Random random(0, Purpose::probe, 0);
            dense.transposeInPlace();
            for (double &entry : dense.reshaped())
                entry += (random.uniform() - 0.5) * std::numeric_limits<double>::epsilon();
            require_agreement(values, solve(matrix, dense), agreement(matrix));
        }
        return values;
    }

    /// All but the unit roots, by falling modulus.
    static Eigenvalues solve(const ClassMatrix &matrix, const Eigen::MatrixXd &dense) {
        std::vector<Complex> shifts = all_eigenvalues(dense, matrix.is_symmetric());
        if (shifts.empty())
            return Eigenvalues(matrix.size() - matrix.unit_roots(), {0, 1, false});
        for (Complex &shift : shifts)
            shift *= matrix.scale();
        for (Index turn = 0; turn < matrix.unit_roots(); ++turn) {
            const Complex root = root_of_unity(turn, matrix.period()) - 1.0;
            shifts.erase(std::ranges::min_element(
                shifts, {}, [&](Complex shift) { return std::abs(shift - root); }));
        }
        Eigenvalues values(shifts.size());
        std::ranges::transform(shifts, values.begin(), Eigenvalue::from_shift);
        sort_by_modulus(values);
        return values;
    }

    void require_memory(Index size, Index vectors) const {
        if (size * vectors > physical_memory_bytes() / Index{sizeof(double)})
            fail(MARKOV_ERROR_OUT_OF_MEMORY, "the eigenvalues of a class of ", size,
                 " states need ", vectors, " vectors, which is more memory than this machine has");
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
    if (known > 1)
        spectrum.gap = 0;
    spectrum.values.resize(count);
    return spectrum;
}

} // namespace markov
