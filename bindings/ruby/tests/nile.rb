# frozen_string_literal: true

# The Nile's yearly flow, from 1871.
NILE = File.readlines(File.expand_path('../../../examples/data/nile.csv', __dir__))
           .drop(1).map { Float(_1.split(',').last) }.freeze
