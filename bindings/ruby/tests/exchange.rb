# frozen_string_literal: true

# --save FILE fits the Nile series and saves the model. --load FILE prints its score under one.
require 'libmarkov'
require_relative 'nile'

case ARGV
in ['--save', path] then Markov::Model.fit(NILE, states: 2).model.save(path)
in ['--load', path] then puts format('%.17g', Markov::Model.load(path).score(NILE).log_likelihood)
else abort 'Usage: test BUILD_DIR [--save FILE | --load FILE]'
end
