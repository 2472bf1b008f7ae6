package ptx_test

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/gridemu/gridemu/internal/frontend/ptx"
	"github.com/gridemu/gridemu/internal/frontend/ptx/pointer"
	"github.com/gridemu/gridemu/internal/ir"
	"github.com/gridemu/gridemu/internal/ir/pass"
)

var corpus = flag.String("corpus", "", "a pattern for files of PTX, whose every kernel is to be translated")

// TestCorpus logs what becomes of each kernel. A refusal is no failure, but any other error is.
func TestCorpus(t *testing.T) {
	files, _ := filepath.Glob(*corpus)
	if len(files) == 0 {
		t.Skip("it needs files: give -corpus")
	}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		m, err := ptx.Parse(file, string(text))
		if err != nil {
			t.Error(err)
			continue
		}
		for _, symbol := range m.Entries() {
			start := time.Now()
			err := translate(m, symbol)
			if _, isRefused := errors.AsType[ptx.Unsupported](err); isRefused {
				t.Logf("refused %s %s %q", filepath.Base(file), symbol, err)
			} else if err != nil {
				t.Errorf("failed %s %s %.2000v", filepath.Base(file), symbol, err)
			} else {
				t.Logf("translated %s %s %d ms", filepath.Base(file), symbol, time.Since(start).Milliseconds())
			}
		}
	}
}

// translate takes an entry as far as the interpreter would.
func translate(m *ptx.Module, symbol string) error {
	signature, err := m.Signature(symbol)
	if err != nil {
		return err
	}
	options := ptx.Options{SharedBytes: 1024}
	if m.Debug {
		options.Mode = pointer.Checked
	}
	k, err := m.Translate(signature, options)
	if err != nil {
		return err
	}
	if err := ir.Verify(k); err != nil {
		return err
	}
	_, err = pass.Lower(k, pass.Target{})
	return err
}
