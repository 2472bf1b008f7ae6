package main

import (
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// meter shows a progress bar on a terminal that has been quiet for a second. A nil meter does nothing.
type meter struct {
	percent atomic.Int64
	ticker  *time.Timer

	sync.Mutex
	terminal io.Writer
	bar      *progressbar.ProgressBar // nil unless it is showing
	midLine  bool                     // what was last printed has no end of line
	stopped  bool
}

const quiet, redraw = time.Second, 100 * time.Millisecond

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func startMeter(stderr io.Writer) *meter {
	if !isTerminal(stderr) {
		return nil
	}
	m := &meter{terminal: stderr}
	m.Lock()
	defer m.Unlock()
	m.ticker = time.AfterFunc(quiet, m.draw)
	return m
}

func (m *meter) set(done, total int) {
	if m != nil {
		m.percent.Store(int64(100 * (float64(done) / float64(total))))
	}
}

func (m *meter) draw() {
	m.Lock()
	defer m.Unlock()
	if m.stopped || m.midLine {
		return
	}
	if m.bar == nil {
		m.bar = progressbar.NewOptions(101, progressbar.OptionSetWriter(m.terminal), progressbar.OptionSetWidth(30),
			progressbar.OptionSetDescription("working"), progressbar.OptionSetPredictTime(false), progressbar.OptionSetElapsedTime(true))
	}
	_, _ = m.bar.Set64(m.percent.Load()), m.bar.RenderBlank() // a terminal that has gone needs no bar
	m.ticker.Reset(redraw)
}

// erase is called with the lock held.
func (m *meter) erase() {
	if m.bar != nil {
		_, m.bar = m.bar.Clear(), nil
	}
}

func (m *meter) stop() {
	if m != nil {
		m.Lock()
		defer m.Unlock()
		m.stopped = true
		m.erase()
	}
}

// around returns a writer that keeps the bar out of the way of w.
func (m *meter) around(w io.Writer) io.Writer {
	if m == nil || !isTerminal(w) {
		return w
	}
	return interruption{m, w}
}

type interruption struct {
	*meter
	w io.Writer
}

func (i interruption) Write(text []byte) (int, error) {
	i.Lock()
	defer i.Unlock()
	if i.erase(); len(text) > 0 {
		i.midLine = text[len(text)-1] != '\n'
	}
	i.ticker.Reset(quiet)
	return i.w.Write(text)
}
