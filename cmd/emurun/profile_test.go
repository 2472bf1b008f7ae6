package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gridemu/gridemu/emu"
)

// TestProfileAgainstNsightCompute compares the profile with what an H100 counted.
func TestProfileAgainstNsightCompute(t *testing.T) {
	t.Chdir("../../testdata/h100/ncu")
	launches, _ := os.ReadFile("launches.txt")
	table, _ := os.ReadFile("counts.csv")
	rows, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	if err != nil || len(rows) < 100 {
		t.Fatal(len(rows), err)
	}
	measured := map[string]int{}
	for _, row := range rows[1:] {
		measured[row[0]+" "+row[1]], _ = strconv.Atoi(row[2])
	}
	// docs/profile.md says why these differ.
	differences := map[string][]string{"stencil5": {"reads"}, "kmeans": {"reads"}, "sometimes": {"writes"}}
	for launch := range strings.Lines(string(launches)) {
		name, args := strings.Fields(launch)[0], strings.Fields(launch)[1:]
		var stdout bytes.Buffer
		var result struct{ Profile emu.Profile }
		if status := run(t.Context(), append([]string{"run", "--profile", "--json", "--no-check"}, args...), &stdout, os.Stderr); status != 0 || json.Unmarshal(stdout.Bytes(), &result) != nil {
			t.Fatal(name, &stdout)
		}
		total, of := result.Profile.Total, func(metric string) int { return measured[name+" "+metric] }
		global := func(op string) [2]int {
			return [2]int{of("l1tex__t_requests_pipe_lsu_mem_global_op_" + op + ".sum"), of("l1tex__t_sectors_pipe_lsu_mem_global_op_" + op + ".sum")}
		}
		for what, pair := range map[string][2][2]int{
			"reads":     {{total.GlobalReads.Requests, total.GlobalReads.Sectors}, global("ld")},
			"writes":    {{total.GlobalWrites.Requests, total.GlobalWrites.Sectors}, global("st")},
			"conflicts": {{total.LocalReads.Conflicts + total.LocalWrites.Conflicts}, {of("memory_l1_wavefronts_shared") - of("memory_l1_wavefronts_shared_ideal")}},
		} {
			if (pair[0] != pair[1]) != slices.Contains(differences[name], what) {
				t.Errorf("%s: %s are %v, and were %v on the H100", name, what, pair[0], pair[1])
			}
		}
	}
}
