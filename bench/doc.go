// Package bench holds Shoal's benchmarks, and exports nothing.
//
//	go test ./bench -run '^$' -bench 'Work/.*/n=16k' -count 10 > new.txt   # for benchstat
//	go run ./bench/cmd/ratios                                              # ratios and the scaling plot
//
// Each workload uses the public API alone, checks its result, and has a baseline
// in plain Go (impl=plain). Components are two float64s; 1k is 2¹⁰ and 1M is 2²⁰.
package bench
