package trace_test

import (
	"context"
	"flag"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/emu/trace"
)

var screenshots = flag.String("screenshots", "", "save pictures of the viewer in this `folder`")

// browser is a tab of Chromium.
type browser struct {
	testing.TB
	ctx context.Context
}

func newBrowser(t testing.TB) browser {
	path, err := exec.LookPath("chromium")
	if testing.Short() || err != nil && os.Getenv("CI") == "" {
		t.Skip("it needs Chromium:", err)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WSURLReadTimeout(time.Minute),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.Flag("disable-component-update", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"))...)
	t.Cleanup(cancel)
	ctx, cancel = chromedp.NewContext(ctx)
	t.Cleanup(cancel)
	b := browser{t, ctx}
	b.do(chromedp.EmulateViewport(1400, 860))
	return b
}

func ask[T any](b browser, action chromedp.Action[T]) T {
	b.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.Fatal(err)
	}
	return result
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) { ask(b, chromedp.Steps(steps...)) }

func (b browser) save(page string) string {
	path := filepath.Join(b.TempDir(), "trace.html")
	if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
		b.Fatal(err)
	}
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
}

// open loads a page, in which an error from then on changes the state.
func (b browser) open(address string) {
	b.do(chromedp.Navigate(address), chromedp.WaitReady("body[data-state]"), chromedp.Evaluate[chromedp.Void](`void (onerror = text => document.body.dataset.state = text)`))
}

func (b browser) trace(r emu.Reference, job *emu.Job, o trace.Options) {
	o.Format = trace.HTML
	page, _ := write(b, r, job, o)
	b.open(b.save(page))
}

// expect matches the value of a script.
func (b browser) expect(script, pattern string) {
	b.Helper()
	got := ask(b, chromedp.Evaluate[[]string](`[document.body.dataset.state, String(`+script+`)]`))
	if got[0] != "ready" || !regexp.MustCompile(pattern).MatchString(got[1]) {
		b.Fatalf("%s is %q, want %s; the page is %s", script, got[1], pattern, got[0])
	}
}

func (b browser) shows(selector, pattern string) {
	b.Helper()
	b.expect(`[...document.querySelectorAll("`+selector+`")].map(e => e.innerText).join("\n")`, pattern)
}

func (b browser) press(keys string, modifiers ...kb.Modifier) {
	b.do(chromedp.KeyEvent(keys, chromedp.KeyModifiers(modifiers...)))
}

// click clicks some pixels in from the corner of an element.
func (b browser) click(selector string, x, y float64) {
	corner := ask(b, chromedp.Evaluate[[2]float64](`(box => [box.x, box.y])(document.querySelector("`+selector+`").getBoundingClientRect())`))
	b.do(chromedp.MouseClickXY(corner[0]+x, corner[1]+y))
}

func (b browser) picture(name string) {
	if *screenshots == "" {
		return
	} else if err := os.WriteFile(filepath.Join(*screenshots, name+".png"), ask(b, chromedp.CaptureScreenshot()), 0o600); err != nil {
		b.Fatal(err)
	}
}

func TestViewer(t *testing.T) {
	b := newBrowser(t)
	b.trace(emu.Reference{}, racySum(32, 16), trace.Options{})
	b.picture("race")
	// It opens at the first finding, with its two accesses.
	b.shows("#findings .marked", `^work-item 0, phase 1, line 19: s\[1\] is 1\nwork-item 1, phase 1, line 19: s\[1\] = 10$`)
	b.shows("#source .current", `s\.Set\(l, s\.At\(l\)\+`)
	b.click("#findings .marked", 20, 5)
	b.shows("#now", `^Work-item 0 .*s\[1\] is 1$`)
	b.shows("#variables", `l = 0\sn = 16\sd = 1$`)

	for _, step := range [][2]string{
		{kb.Home, `Work-item 0 .*l = 0`}, {kb.ArrowLeft, `l = 0`}, {kb.ArrowRight + kb.ArrowRight, `In\[0\] is 0`}, {kb.ArrowDown + kb.ArrowDown + kb.ArrowUp, `In\[1\] is 1`},
		{kb.PageDown, `Work-item 1 .*phase 1.*d = 8`}, {kb.End, `Work-item 31 of work-group 1`}, {"f", `s\[1\] = 10`},
	} {
		b.press(step[0])
		b.shows("#now", step[1])
	}
	b.press(kb.PageUp + kb.PageDown)
	b.press(kb.ArrowLeft, kb.ModifierShift)
	b.shows("#now", `Work-item 1 .*barrier`)
	b.click("#forward", 5, 5)
	b.shows("#now", `Work-item 2 .*l = 2`)
	b.click("#back", 5, 5)
	b.click("#source [data-line='23']", 60, 5)
	b.shows("#now", `line 23.*s\[0\] is`)

	b.click("#memory canvas", 160, 15)
	b.shows("#cell, #history", `^of s\[2\]: 6 accesses\swrite +by 2, phase 0, line 15: 2\sread +by 0, phase 1`)
	b.click("#history button", 20, 5)
	b.shows("#now", `s\[2\] = 2`)
	b.click("#timeline canvas", 10, 18+5.5*16)
	b.shows("#item, #variables", `^of work-item 5\sl = 5`)

	const background = `getComputedStyle(document.body).backgroundColor`
	b.expect(background, `243, 244, 246`)
	dark := []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: "dark"}}
	must(chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: dark}))
	b.expect(background, `18, 21, 26`)
	b.press("t")
	b.expect(background, `243, 244, 246`)

	// Names and source stay text.
	b.trace(emu.Reference{}, everyKind(), trace.Options{})
	b.shows("#source", `// </script><img src=x`)
	b.shows("#memory h3", `<b>"s"</b>`)
	b.expect(`document.querySelectorAll("b, img").length + performance.getEntriesByType("resource").length`, `^0$`)

	b.trace(emu.Reference{Native: true}, example("transpose_tiled", 20), trace.Options{Limit: 2000})
	b.press(kb.PageDown + kb.End)
	b.shows("#omitted", `cut short after 2,000 events`)
	b.trace(emu.Reference{}, racySum(8, 4), trace.Options{Filter: trace.Filter{Kinds: []trace.Kind{trace.Print}}})
	b.shows("#omitted", `No event`)
}

func TestViewerWithAMillionEvents(t *testing.T) {
	b := newBrowser(t)
	b.trace(emu.Reference{}, example("matmul_tiled", 64), trace.Options{})
	b.press("t" + kb.PageDown + kb.PageDown + kb.PageDown + kb.ArrowDown + strings.Repeat(kb.ArrowRight, 3))
	b.picture("million")
	b.press(kb.End + kb.ArrowLeft)
	b.shows("#position", `^999,999 of 1,000,000$`)
}

// BenchmarkViewer has a million events in many work-groups, in one, and in one work-item.
func BenchmarkViewer(bench *testing.B) {
	loop := func(it *emu.Item, a faultArgs) {
		for i := range 1 << 18 / it.GlobalSize(0) {
			a.X.Set(it.GlobalID(0), a.X.At(it.GlobalID(0))+float32(i))
		}
	}
	for name, job := range map[string]*emu.Job{
		"groups": example("saxpy", 200_000),
		"group":  must(emu.NewJob(loop, line(1024, 1024), faultArgs{emu.BufferOf(make([]float32, 1024))})),
		"item":   must(emu.NewJob(loop, line(1, 1), faultArgs{emu.BufferOf(make([]float32, 1))})),
	} {
		bench.Run(name, func(bench *testing.B) {
			b := newBrowser(bench)
			page, _ := write(b, emu.Reference{}, job, trace.Options{Format: trace.HTML})
			address, start := b.save(page), time.Now()
			b.open(address)
			opening := time.Since(start)
			for b.press(kb.End); bench.Loop(); {
				b.press(kb.ArrowLeft)
			}
			bench.ReportMetric(opening.Seconds(), "s/open")
			bench.ReportMetric(float64(len(page))/1e6, "MB")
		})
	}
}
