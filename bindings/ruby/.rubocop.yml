AllCops:
  NewCops: enable
  SuggestExtensions: false
  TargetRubyVersion: 3.1
  Exclude:
    - lib/markov/generated.rb

Layout/LineLength:
  Max: 100

Metrics/AbcSize:
  Max: 20
  Exclude:
    - tests/**/*

Metrics/MethodLength:
  Max: 12
  Exclude:
    - tests/**/*

Metrics/ParameterLists:
  CountKeywordArgs: false

Naming/VariableNumber:
  CheckSymbols: false

Style/Documentation:
  Exclude:
    - tests/**/*
