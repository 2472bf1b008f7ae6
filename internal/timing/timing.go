// Package timing takes repeated measurements.
package timing

import (
	"slices"
	"time"
)

// Median returns the median of n measurements, and n. If n is 0, it takes as
// many as fit in a second, and from 3 to 10,000.
func Median(n int, measure func() (time.Duration, error)) (time.Duration, int, error) {
	var times []time.Duration
	for start := time.Now(); len(times) < n || n == 0 && (len(times) < 3 || len(times) < 10000 && time.Since(start) < time.Second); {
		t, err := measure()
		if err != nil {
			return 0, 0, err
		}
		times = append(times, t)
	}
	slices.Sort(times)
	return times[len(times)/2], len(times), nil
}

// Of returns how long f takes.
func Of(f func() error) (time.Duration, error) {
	start := time.Now()
	err := f()
	return time.Since(start), err
}
