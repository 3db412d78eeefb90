# frozen_string_literal: true

module Markov
  # The figures of the fit with one of the numbers of states that were tried.
  Candidate = Record.define(:states, :log_likelihood, :aic, :bic, :free_parameters, :converged,
                            :starts, :collapsed_starts)

  # The reports of one run of markov_choose_states.
  class Choice
    attr_reader :least, :most

    def initialize(range)
      @least = Call.integer(range.begin, 'the least states')
      @most = Call.integer(range.end, 'the most states') - (range.exclude_end? ? 1 : 0)
      type = Native::MarkovFitReport
      count = [most - least + 1, 1].max
      @memory = FFI::MemoryPointer.new(type, count)
      @reports = Array.new(count) { type.new(@memory[_1]) }
      @reports.each { _1[:struct_size] = type.size }
    end

    def struct = @reports.first

    # A stop leaves out the candidates that had not begun.
    def fit(model, report)
      all = @reports.zip(least..most).map { |one, states| Record.read(Candidate, one, states:) }
      found = { candidates: all.reject { _1.starts.zero? }, stopped: stopped? }
      Record.read(Fit, @reports[model.states - least], model:, report: Record.report(report),
                                                       **found)
    end

    private

    def stopped? = @reports.any? { !_1[:stopped].zero? }
  end
  private_constant :Choice
end
