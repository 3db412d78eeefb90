# frozen_string_literal: true

module Markov
  # The stationary distribution of each of `closed_classes`. No two share a state, so `combined`
  # holds them all, and `class_of` says to which each entry belongs.
  Stationary = Record.mirror(Native::MarkovConvergeReport, :combined, :closed_classes, :class_of,
                             :report)

  # Takes the distributions of a Stationary apart, only when asked: there may be very many.
  class Stationary
    def distributions = Array.new(closed_classes.size) { distribution(_1) }

    # That of one closed class, whose number is needed only if there are several.
    def distribution(number = nil)
      count = closed_classes.size
      number ||= 0 if count == 1
      unless number.is_a?(Integer) && number.between?(0, count - 1)
        raise InvalidArgumentError, "choose one of the closed classes, from 0 to #{count - 1}"
      end

      combined.zip(class_of).map { |share, own| own == number ? share : 0.0 }
    end
  end

  PageRank = Record.define(*Convergence.members, :state_names)

  # The PageRank of each state, which is the `distribution`.
  class PageRank
    # A Hash from each state's name, or else its number, to its PageRank.
    def by_name = (state_names || distribution.each_index).zip(distribution).to_h
  end

  # `source` and `target` are the pair with the largest imbalance, or nil if there is none.
  Balance = Record.define(:reversible, :imbalance, :source, :target)

  # A Chain's long run. `solver` takes `method:`, `tolerance:` and `max_steps:`. Not converging is
  # no error: ask the result.
  module LongRun
    # Finds the long-run distribution from `start`, or from the uniform one.
    def converge(start = nil, **solver, &)
      start &&= @space.weights(start, 'start')
      outcome, found = solve(:markov_converge, [start], { distribution: [states] }, solver, &)
      Record.read(Convergence, outcome, **found)
    end

    def stationary(**solver, &)
      outcome, found = solve(:markov_stationary, [], { combined: [states] }, solver, &)
      class_of, classes = closed_classes
      Record.read(Stationary, outcome, **found, closed_classes: classes, class_of:)
    end

    # Tests detailed balance in every closed class.
    def reversibility(tolerance: nil, &progress)
      tolerance = Limits.real(tolerance, :tolerance)
      Call.open(progress) do |call|
        balance = call.struct(Native::MarkovBalanceReport)
        call.run(:markov_reversibility, call.use(self, Chain), tolerance, call.options, balance)
        read_balance(balance)
      end
    end

    private

    def read_balance(balance)
      source, target = @space.labels([balance[:source], balance[:target]].reject(&:negative?))
      Balance.new(reversible: !balance[:reversible].zero?, imbalance: balance[:imbalance],
                  source:, target:)
    end

    # Calls a function with `inputs`, markov_converge_options, and an output for each of `shapes`
    # that is not nil. Returns the markov_converge_report, and a Hash of the outputs and `report`.
    def solve(function, inputs, shapes, solver, &progress)
      outputs = shapes.transform_values { _1 && Packing.output(:float64, _1) }
      outcome, report = run_solver(function, inputs, outputs.values, progress, solver)
      [outcome, { **outputs.transform_values { _1&.to_a }, report: Record.report(report) }]
    end

    def run_solver(function, inputs, outputs, progress, solver)
      Call.open(progress) do |call|
        reports = [Native::MarkovConvergeReport, Native::MarkovReport].map { call.struct(_1) }
        call.run(function, call.use(self, Chain), *inputs.map { call.array(_1) },
                 solver_options(call, **solver), *outputs.map { call.array(_1) }, *reports)
        reports
      end
    end

    def solver_options(call, method: :auto, tolerance: nil, max_steps: nil)
      call.options(Native::MarkovConvergeOptions, method: Enum::CONVERGE_METHOD.code(method),
                                                  **Limits.fields(tolerance:, max_steps:))
    end
  end
  private_constant :LongRun
end
