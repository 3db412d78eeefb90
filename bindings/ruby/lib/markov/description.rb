# frozen_string_literal: true

module Markov
  # What markov_model_describe says about a model, copied into Ruby.
  class Description
    COUNTS = %i[states columns symbols free_parameters covariates transition_matrices
                components lags].freeze
    FACTS = (%i[family covariance layers column_names symbol_names covariate_names] +
             COUNTS).freeze

    # `shapes` maps the name of each parameter to its shape.
    attr_reader(*FACTS, :shapes)

    # The markov_array of each parameter in the info of a model or a network, by name.
    def self.views(info)
      type = Native::MarkovParameter
      Array.new(info[:parameter_count]) { type.new(info[:parameters] + (_1 * type.size)) }
           .to_h { [Call.text(_1[:name]).to_sym, _1[:values]] }
    end

    def self.shape(view) = view[:shape].first(view[:rank])

    def initialize(info)
      @family, @covariance = %i[family covariance].map { text(info[_1])&.to_sym }
      @layers = text(info[:layers])
      COUNTS.each { instance_variable_set(:"@#{_1}", info[_1]) }
      @column_names, @symbol_names, @covariate_names =
        %w[column symbol covariate].map { names(info, _1) }
      @shapes = Description.views(info).transform_values { Description.shape(_1) }
    end

    private

    def text(pointer) = Call.text(pointer).then { _1 unless _1.empty? }

    def names(info, what) = Call.texts(info[:"#{what}_names"], info[:"#{what}_name_count"])
  end
  private_constant :Description
end
