# frozen_string_literal: true

module Markov
  # `probabilities` has a row for each state and a column for each of `closed_classes`.
  Absorption = Record.mirror(Native::MarkovConvergeReport, :probabilities, :times, :closed_classes,
                             :report)
  Hitting = Record.mirror(Native::MarkovConvergeReport, :probabilities, :times, :report)
  Visits = Record.mirror(Native::MarkovConvergeReport, :visits, :report)

  # Where a Chain goes, and how long it takes. `solver` is as for #converge.
  module Passage
    # From each state, the probability of ending in each closed class, and the mean steps until it
    # enters one. `probabilities: false` leaves out the matrix, which is large if they are many.
    def absorption(probabilities: true, **solver, &progress)
      classes = closed_classes.last
      table = [states, classes.size] if Call.wanted?(probabilities)
      shapes = { probabilities: table, times: [states] }
      outcome, found = solve(:markov_absorption, [], shapes, solver, &progress)
      Record.read(Absorption, outcome, **found, closed_classes: classes)
    end

    # From each state, the probability of reaching one of `targets` before any of `avoided`, and the
    # mean steps until then, which are infinite unless that is certain.
    def hitting(targets, avoided: nil, **solver, &progress)
      inputs = [@space.list(targets, 'targets'), avoided && @space.list(avoided, 'avoided')]
      shapes = { probabilities: [states], times: [states] }
      outcome, found = solve(:markov_hitting, inputs, shapes, solver, &progress)
      Record.read(Hitting, outcome, **found)
    end

    # The mean visits to each state from a start, or from each row of a matrix. The default is
    # a row for each state.
    def visits(start = nil, **solver, &)
      start ||= Array.new(states) { |state| Array.new(states) { _1 == state ? 1 : 0 } }
      start = @space.weights(start, 'start')
      outcome, found = solve(:markov_visits, [start], { visits: start.shape }, solver, &)
      Record.read(Visits, outcome, **found)
    end

    # The mean first-passage times, from the row's state to the column's.
    def passage_times(packed: false, &progress)
      times = Packing.output(:float64, [states, states])
      Call.open(progress) do |call|
        call.run(:markov_passage_times, call.use(self, Chain), call.options, call.array(times))
      end
      packed ? times : times.to_a
    end
  end
  private_constant :Passage
end
