package launch

import (
	"sync"
	"unsafe"

	"github.com/gridemu/gridemu/emu/finding"
	"github.com/gridemu/gridemu/internal/dtype"
	"github.com/gridemu/gridemu/internal/exec/sched"
	"github.com/gridemu/gridemu/internal/memory"
)

// WatchWriters has the reference run a job with no checker, and note what writes some bytes of its buffers.
// After the run, the result has for each byte the line and work-item that wrote it last, or nil if none did.
func WatchWriters(job Job, bytes ...*byte) []*finding.Site {
	all := &writers{
		bytes:  bytes,
		sites:  make([]*finding.Site, len(bytes)),
		groups: make([]int, len(bytes)),
	}
	listen := func(w *sched.Worker) sched.Listener { return writerListener{writers: all, worker: w} }
	*job.self() = Observation{observer: listen}
	return all.sites
}

// writers is shared by all workers. The last write is the latest one of the highest work-group.
type writers struct {
	sync.Mutex
	bytes  []*byte
	sites  []*finding.Site
	groups []int // the linear id of each site's work-group
}

type writerListener struct {
	sched.NopListener
	*writers
	worker *sched.Worker
	region *memory.Region
}

func (l writerListener) Watch(r *memory.Region) sched.Watcher {
	if r.Local || r.ReadOnly {
		return nil
	}
	l.region = r
	return &l
}

func (l *writerListener) Atomic(a *sched.AtomicAccess) {
	if a.Writes {
		l.write(a.Address(l.region), a.Kind.Size())
	}
}

func (l *writerListener) Access(a sched.Access, index int) {
	l.AccessValue(a, index*l.region.Elem.Size, l.region.Elem)
}

func (l *writerListener) AccessValue(a sched.Access, offset int, value *dtype.Layout) {
	if a == sched.Write {
		l.write(unsafe.Add(l.region.Base, offset), value.Size)
	}
}

func (l *writerListener) write(first unsafe.Pointer, size int) {
	for i, watched := range l.bytes {
		if uintptr(unsafe.Pointer(watched))-uintptr(first) < uintptr(size) {
			l.note(i)
		}
	}
}

// note makes the running work-item the writer of byte i.
func (l *writerListener) note(i int) {
	l.Lock()
	defer l.Unlock()
	w := l.worker
	if w.Group >= l.groups[i] {
		l.sites[i] = new(w.Launch.Site(w.Group, w.Current.Index, w.Engine.Where(w.Current)))
		l.groups[i] = w.Group
	}
}
