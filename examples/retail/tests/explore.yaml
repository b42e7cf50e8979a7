deps: sample
tests: []
