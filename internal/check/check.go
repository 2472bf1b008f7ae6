// Package check finds the bugs that show in a kernel's memory accesses.
package check

import (
	"fmt"

	"github.com/gridemu/gridemu/internal/finding"
	"github.com/gridemu/gridemu/internal/memory"
	"github.com/gridemu/gridemu/internal/sched"
)

// Checker reports reads of elements that nothing has written.
type Checker struct{}

// Watch implements [sched.Observer].
func (Checker) Watch(w *sched.Worker, r *memory.Region) sched.Watcher {
	if r.Local {
		r.Written = make([]byte, r.Len)
	} else if r.Written == nil {
		return nil
	}
	return &unwritten{w, r}
}

type unwritten struct {
	w *sched.Worker
	r *memory.Region
}

//go:norace
func (u *unwritten) Access(a sched.Access, i int) {
	written := &u.r.Written[i]
	if a == sched.Write {
		*written = 1
		return
	}
	// A lower work-group that is still running counts as having written it.
	if *written == 0 && u.w.AwaitTurn() && *written == 0 {
		u.w.Report(finding.Finding{
			Kind: finding.Uninitialized, Buffer: u.r.Name, Local: u.r.Local, Index: i,
			Message: fmt.Sprintf("read by %v before anything wrote it", u.w.Current),
		})
	}
}
