package ptx_test

import (
	"encoding/binary"
	"flag"
	"fmt"
	"hash/crc32"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/executors"
)

var (
	recording = flag.String("record", "", "a file for the digests of the instructions on a CUDA device, such as testdata/h100.txt")
	only      = flag.String("spellings", "", "a regular expression for the instructions to test")
)

// trial is a spelling, with its operands and what the reference gives for them.
type trial struct {
	*probe
	kernel        *emu.Kernel
	operands, got []uint64
}

// eachTrial runs each spelling on the reference.
func eachTrial(t *testing.T, visit func(trial)) {
	t.Helper()
	folder, wanted := t.TempDir(), regexp.MustCompile(*only)
	drawn := map[string][]uint64{}
	for _, spelling := range spellings() {
		if !wanted.MatchString(spelling) {
			continue
		}
		p := newProbe(spelling)
		isCollective := strings.Contains(spelling, ".sync")
		key := fmt.Sprint(p.sources, isCollective)
		if drawn[key] == nil {
			drawn[key] = operandsOf(p.sources, isCollective)
		}
		k, err := p.load(folder)
		if err != nil {
			t.Errorf("%s: %v", spelling, err)
			continue
		}
		got, err := p.run(t.Context(), emu.Reference{}, k, rowCount, drawn[key])
		if err != nil {
			t.Errorf("%s: %v", spelling, err)
			continue
		}
		visit(trial{p, k, drawn[key], got})
	}
}

func digest(results []uint64) string {
	data, _ := binary.Append(nil, binary.LittleEndian, results) // they have a fixed size
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(data))
}

// TestInstructions compares each spelling's results with an H100's. With -record it asks the device, and shows any that differ.
func TestInstructions(t *testing.T) {
	if *recording != "" {
		record(t)
		return
	}
	text, err := os.ReadFile("testdata/h100.txt")
	if err != nil {
		t.Fatal(err)
	}
	recorded := map[string]string{}
	for line := range strings.Lines(string(text)) {
		spelling, sum, _ := strings.CutLast(strings.TrimSpace(line), " ")
		recorded[spelling] = sum
	}
	eachTrial(t, func(c trial) {
		if got := digest(c.got); got != recorded[c.spelling] {
			t.Errorf("%s has the digest %s, want %q", c.spelling, got, recorded[c.spelling])
		}
	})
}

func record(t *testing.T) {
	device, err := executors.Open("cuda")
	if err != nil {
		t.Fatal(err)
	}
	defer executors.Close(device)
	file, err := os.Create(*recording)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	eachTrial(t, func(c trial) {
		want, err := c.run(t.Context(), device, c.kernel, rowCount, c.operands)
		if err != nil {
			t.Logf("%s is skipped: %v", c.spelling, err)
			return
		}
		if _, err := fmt.Fprintln(file, c.spelling, digest(want)); err != nil {
			t.Fatal(err)
		}
		if list := c.differences(want); list != nil {
			t.Errorf("%s differs in %d rows:\n%s", c.spelling, len(list), strings.Join(list[:min(len(list), 6)], "\n"))
		}
	})
}

func (c trial) differences(want []uint64) (list []string) {
	for i := range len(want) / len(c.results) {
		row := func(all []uint64, types []string) []uint64 { return all[i*len(types):][:len(types)] }
		if got, want := row(c.got, c.results), row(want, c.results); !slices.Equal(got, want) {
			list = append(list, fmt.Sprintf("row %d: %x gives %x, want %x", i, row(c.operands, c.sources), got, want))
		}
	}
	return list
}
