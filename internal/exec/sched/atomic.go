package sched

// Atomic makes an access to v, which must be in range, and returns the old value. It sets the
// access's Writes itself. The running work-item may have yielded or failed afterwards.
//
// No atomic instruction is needed: local memory belongs to one worker, and only
// the worker whose turn it is makes global atomics.
func (w *Worker) Atomic(v *View, a *AtomicAccess, expected uint64) uint64 {
	l := w.Launch
	if l.Seed != 0 && !v.Local && !w.joined {
		w.letOthersGo()
	}
	w.joined = a.Joined
	if !v.Local && !w.AwaitTurn() {
		w.Interrupt()
		return 0
	}
	kind, p := a.Kind, a.Address(v.Region)
	old := kind.Load(p)
	result, writes := a.Op.Apply(kind, old, a.Operand, expected)
	if a.Format != 0 {
		result, writes = a.Op.ApplyPacked(kind, a.Format, old, a.Operand, expected)
	}
	if v.Watcher != nil {
		a.Writes = writes
		v.Watcher.Atomic(a)
	}

	if result != old {
		kind.Store(p, result)
		w.progress.steps, w.stint.polls = 0, 0
		if w.Changes++; !v.Local {
			l.changes++
			w.changesSeen++
		}
		// Lanes take volatile accesses in step, as those of a warp do that has not split.
		if !a.Volatile && (w.random == nil || w.random.IntN(2) == 0) {
			return old
		}
	}
	if a.Joined {
		return old
	}
	w.Current.State = Yielded
	w.stops++
	w.yields++
	return old
}

// letOthersGo comes before a global atomic in a seeded launch, where another work-group may go first.
func (w *Worker) letOthersGo() {
	l := w.Launch
	if l.Seed != Reverse || w.stint.isOver(w.Passes) {
		w.hasTurn = false
	}
	if w.AwaitTurn() && (w.IsBehindOthers() || w.changesSeen != l.changes) {
		w.progress, w.changesSeen = progress{}, l.changes // it may be waiting for one that is at work
	}
}
