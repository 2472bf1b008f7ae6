package emu

import (
	"context"

	"github.com/gridemu/gridemu/emu/cost"
	"github.com/gridemu/gridemu/internal/exec/profile"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/launch"
)

type (
	// Profile is what a launch would cost a GPU. Its String is a table with advice.
	Profile = cost.Profile
	// ProfileLine is the counts of a line of source.
	ProfileLine = cost.Line
	// Counts are what work-items did.
	Counts = cost.Counts
	// Traffic is one kind of access.
	Traffic = cost.Traffic
)

// Profiled asks for the report's Profile. The reference makes it in a run of its own, whatever the executor.
func Profiled() Option { return func(s *Settings) { s.Profiled = true } }

// profile returns nil unless the job is profiled.
func (j *Job) profile(ctx context.Context, e Executor) (*Profile, error) {
	if !j.Profiled {
		return nil, nil
	}
	r, _ := e.(Reference)
	r.Seed = 0
	var profiler profile.Profiler
	clone := j.Clone()
	launch.Narrate(clone, sched.Narration{Narrator: profiler.Listen, OfCosts: true})
	if _, err := r.Run(ctx, clone); Failure(err) != nil {
		return nil, err
	}
	return profiler.Profile()
}
