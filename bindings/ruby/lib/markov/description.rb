# frozen_string_literal: true

module Markov
  # What markov_model_describe says about a model, copied into Ruby.
  class Description
    COUNTS = %i[states columns symbols free_parameters covariates transition_matrices
                components lags].freeze
    FACTS = (%i[family covariance column_names symbol_names covariate_names] + COUNTS).freeze

    # `shapes` maps the name of each parameter to its shape.
    attr_reader(*FACTS, :shapes)

    def initialize(info)
      @family = symbol(info[:family])
      @covariance = symbol(info[:covariance])
      COUNTS.each { instance_variable_set(:"@#{_1}", info[_1]) }
      @column_names, @symbol_names, @covariate_names =
        %w[column symbol covariate].map { names(info, _1) }
      @shapes = Array.new(info[:parameter_count]) { shape(info[:parameters], _1) }.to_h
    end

    private

    def symbol(pointer) = Call.text(pointer).then { _1.to_sym unless _1.empty? }

    def names(info, what) = Call.texts(info[:"#{what}_names"], info[:"#{what}_name_count"])

    def shape(parameters, index)
      parameter = Native::MarkovParameter.new(parameters + (index * Native::MarkovParameter.size))
      values = parameter[:values]
      [symbol(parameter[:name]), values[:shape].first(values[:rank])]
    end
  end
  private_constant :Description
end
