// Command bench times every library kernel on gridemu and on its peers, in one
// run, checks that they agree, and prints the ratios. docs/performance.md says
// how to install the peers.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/klauspost/cpuid/v2"

	"github.com/gridemu/gridemu/kernels"
)

func main() {
	log.SetFlags(0)
	only := flag.String("kernels", "", "time only the kernels that match this `pattern`")
	who := flag.String("contenders", "", "time only the contenders that match this `pattern`")
	gpus := flag.String("gpus", "", "also time generated code and twins on these `executors`, with commas between")
	asPeer := flag.Int("as-peer", 0, "internal: time one twin at this `size`, and print the sample")
	others := flag.Bool("more", false, "time the ten kernels of more.cl in place of those of kernels.cl")
	smaller := flag.Float64("shrink", 1, "divide the work by this `factor`")
	flag.Parse()
	if *asPeer > 0 {
		maps.Copy(workloads, more)
	} else if *others {
		workloads = more
	}
	shrink(*smaller)
	ctx := context.Background()
	entries := slices.DeleteFunc(kernels.Library(), func(e kernels.Entry) bool {
		return !regexp.MustCompile(*only).MatchString(e.Name) || workloads[e.Name].power == 0
	})
	if *asPeer > 0 {
		s, err := onDevice("opencl", true)(ctx, entries[0], *asPeer)
		if err := errors.Join(err, json.NewEncoder(os.Stdout).Encode(s)); err != nil {
			log.Fatal(err)
		}
		return
	}
	field := slices.DeleteFunc(contenders(flag.Args(), strings.FieldsFunc(*gpus, func(r rune) bool { return r == ',' })), func(c contender) bool {
		return !regexp.MustCompile(*who).MatchString(c.name) || *others && c.class != large
	})

	times := map[string][]float64{} // ns per unit of work, by contender and then kernel
	for _, entry := range entries {
		fastest := math.Inf(1)
		for _, c := range field {
			ns, err := c.measure(ctx, entry)
			if err != nil {
				log.Fatalf("%s on %s: %v", entry.Name, c.name, err)
			}
			log.Printf("%s on %s: %.4g ns", entry.Name, c.name, ns)
			if times[c.name] = append(times[c.name], ns); strings.Contains(c.name, ".icd") {
				fastest = min(fastest, ns)
			}
		}
		if fastest < math.Inf(1) {
			times["fastest runtime"] = append(times["fastest runtime"], fastest)
		}
	}
	printTables(entries, field, times)
}

// ratios are the pairs that the project's goals compare.
var ratios = [][2]string{
	{"oclgrind", "source"},
	{"oclgrind-checked", "source-checked"},
	{"oclgrind", "native"},
	{"oclgrind-checked", "native-checked"},
	{"ptx-checked", "source-checked"},
	{"fastest runtime", "simd-avx512"},
	{"fastest runtime", "simd-avx2"},
}

func printTables(entries []kernels.Entry, field []contender, times map[string][]float64) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
	row := func(name string, values []float64, digits int) {
		fmt.Fprint(table, name, "\t")
		logs := 0.0
		for _, v := range values {
			fmt.Fprint(table, significant(v, digits), "\t")
			logs += math.Log(v)
		}
		fmt.Fprint(table, significant(math.Exp(logs/float64(len(values))), digits), "\t\n")
	}
	fmt.Printf("\n%s, %d cores\n", cpuid.CPU.BrandName, cpuid.CPU.LogicalCores)
	fmt.Fprint(table, "ns per unit of work\t")
	for _, entry := range entries {
		fmt.Fprint(table, entry.Name, "\t")
	}
	fmt.Fprint(table, "geomean\t\n")
	for _, c := range field {
		row(c.name, times[c.name], 3)
		ratios = append(ratios, [2]string{c.name, c.name + "-twin"})
	}
	for _, pair := range ratios {
		peer, ours := times[pair[0]], times[pair[1]]
		if peer == nil || ours == nil {
			continue
		}
		quotients := make([]float64, len(peer))
		for i := range peer {
			quotients[i] = peer[i] / ours[i]
		}
		row(pair[0]+" / "+pair[1], quotients, 3)
	}
	table.Flush()
}

// significant prints v with no exponent and at least the given digits.
func significant(v float64, digits int) string {
	return fmt.Sprintf("%.*f", max(0, digits-1-int(math.Floor(math.Log10(v)))), v)
}
