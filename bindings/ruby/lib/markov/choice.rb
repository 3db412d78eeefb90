# frozen_string_literal: true

module Markov
  # The figures of the fit with one of the numbers of states that were tried.
  Candidate = Record.mirror(Native::MarkovFitReport, :states)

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

    def fit(model, report)
      candidates = @reports.zip(least..most).map { |one, states| Candidate.read(one, states:) }
      Fit.read(@reports[model.states - least], model:, report: Report.read(report), candidates:)
    end
  end
  private_constant :Choice
end
