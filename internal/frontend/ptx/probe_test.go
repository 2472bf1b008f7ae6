package ptx_test

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gridemu/gridemu/emu"
	"github.com/gridemu/gridemu/grid"
)

const blockSize = 128

// probe is a kernel that runs one spelling. Each thread has a row of operands and one of results, of 64 bits each.
type probe struct {
	spelling         string
	sources, results []string // their types
	before, after    []string // the statements round the spelling's own
	own              []string
}

var (
	typeName    = regexp.MustCompile(`\b(pred|[usbf](8|16|32|64)|[usf]16x2|bf16(x2)?|tf32|e\dm\dx2)\b`)
	operandName = regexp.MustCompile(`\[T]|\b[a-zA-Z]\w*`)
	statement   = regexp.MustCompile(`^(@pred )?(\S+) ([^,]*)(.*)$`)
)

func newProbe(spelling string) *probe {
	p := &probe{spelling: spelling}
	for text := range strings.SplitSeq(spelling, "; ") {
		parts := statement.FindStringSubmatch(text)
		guard, opcode := parts[1], parts[2]
		registers := func(text string, declare func(typ string) string) string {
			return operandName.ReplaceAllStringFunc(text, func(name string) string {
				if name == "[T]" {
					return p.cell(resolve("T", opcode), strings.Contains(opcode, ".shared"))
				}
				return declare(resolve(name, opcode))
			})
		}
		results, sources := registers(parts[3], p.result), registers(parts[4], p.source)
		p.own = append(p.own, registers(guard, p.source)+opcode+" "+results+sources)
	}
	return p
}

// resolve returns the type that an operand of the table stands for.
func resolve(name, opcode string) string {
	types := typeName.FindAllString(opcode, -1)
	switch name {
	case "D":
		return types[0]
	case "T":
		return types[len(types)-1]
	case "W":
		return fmt.Sprint("u", 2*width(types[0]))
	case "divisor":
		return name + types[0][1:]
	}
	return name
}

// width returns the bits in the register for a type.
func width(typ string) int {
	switch {
	case strings.HasSuffix(typ, "64"):
		return 64
	case strings.HasSuffix(typ, "8"), strings.HasSuffix(typ, "16"), typ == "e4m3x2", typ == "e5m2x2":
		return 16
	}
	return 32
}

func add(list *[]string, format string, args ...any) {
	*list = append(*list, fmt.Sprintf(format, args...))
}

// source returns a register that has the next operand.
func (p *probe) source(typ string) string {
	n := len(p.sources)
	p.sources = append(p.sources, typ)
	add(&p.before, ".reg .b%d x%d", width(typ), n)
	add(&p.before, "ld.global.b%d x%d, [from+%d]", width(typ), n, 8*n)
	if typ != "pred" {
		return fmt.Sprint("x", n)
	}
	add(&p.before, ".reg .pred p%d", n)
	add(&p.before, "setp.ne.b32 p%d, x%[1]d, 0", n)
	return fmt.Sprint("p", n)
}

// result returns a register that becomes the next result. It starts as 0.
func (p *probe) result(typ string) string {
	n := len(p.results)
	name := fmt.Sprint("y", n)
	p.results = append(p.results, typ)
	add(&p.before, ".reg .b%d y%d", width(typ), n)
	if strings.HasPrefix(p.spelling, "@") {
		add(&p.before, "mov.b%d y%d, 0", width(typ), n)
	}
	if typ == "pred" {
		name = fmt.Sprint("q", n)
		add(&p.before, ".reg .pred q%d", n)
		add(&p.after, "selp.b32 y%d, 1, 0, q%[1]d", n)
	}
	add(&p.after, "st.global.b%d [to+%d], y%d", width(typ), 8*n, n)
	return name
}

// cell returns the address of memory that starts as the next operand, and ends as the next result.
func (p *probe) cell(typ string, isShared bool) string {
	space, address := "global", fmt.Sprintf("[to+%d]", 8*len(p.results))
	if isShared {
		space, address = "shared", "[cell]"
		add(&p.before, ".shared .align 8 .b8 cells[%d]", 8*blockSize)
		add(&p.before, ".reg .b32 cell")
		add(&p.before, "mov.u32 cell, cells")
		add(&p.before, "mad.lo.u32 cell, thread, 8, cell")
	}
	first := p.source(typ)
	add(&p.before, "st.%s.b%d %s, %s", space, width(typ), address, first)
	add(&p.after, "ld.%s.b%d y%d, %s", space, width(typ), len(p.results), address)
	p.result(typ)
	return address
}

const probeText = `.version 8.7
.target sm_90
.address_size 64
.visible .entry probe(.param .u64 in, .param .u64 out)
{
	.reg .b32 thread, row;
	.reg .b64 from, to;
	mov.u32 thread, %%tid.x;
	mov.u32 row, %%ctaid.x;
	mad.lo.u32 row, row, %d, thread;
	ld.param.u64 from, [in];
	ld.param.u64 to, [out];
	mad.wide.u32 from, row, %d, from;
	mad.wide.u32 to, row, %d, to;
	%s;
	%s;
	%s;
	ret;
}
`

func (p *probe) text() string {
	join := func(list []string) string { return strings.Join(list, ";\n\t") }
	return fmt.Sprintf(probeText, blockSize, 8*len(p.sources), 8*len(p.results), join(p.before), join(p.own), join(p.after))
}

// buffers loads a kernel whose parameters are two of those.
var buffers = emu.Build{Types: map[string]string{"p0": "[]uint64", "p1": "[]uint64"}}

// load writes the kernel to a folder, and loads it.
func (p *probe) load(folder string) (*emu.Kernel, error) {
	file := filepath.Join(folder, "probe.ptx")
	if err := os.WriteFile(file, []byte(p.text()), 0o600); err != nil {
		return nil, err
	}
	return buffers.Load(file, "probe")
}

// run returns the results for some rows of operands, which fill whole blocks.
func (p *probe) run(ctx context.Context, e emu.Executor, k *emu.Kernel, rows int, operands []uint64) ([]uint64, error) {
	in, out := k.Params[0].NewArg(max(len(operands), 1)), k.Params[1].NewArg(rows*len(p.results))
	from, to := in.Bytes(), out.Bytes()
	for i, x := range operands {
		binary.NativeEndian.PutUint64(from[8*i:], x)
	}
	job := &emu.Job{Kernel: k, Range: grid.Cover(grid.Create1D(rows), grid.Create1D(blockSize)), Args: []emu.Arg{in, out}}
	job.NoCheck = true
	report, err := job.Run(ctx, e)
	if err != nil {
		return nil, err
	}
	if report.Caveat != "" {
		return nil, errors.New(report.Caveat)
	}
	results := make([]uint64, out.Len())
	for i := range results {
		results[i] = withOneNaN(p.results[i%len(p.results)], binary.NativeEndian.Uint64(to[8*i:]))
	}
	return results, nil
}

// withOneNaN makes all float64 NaNs the same, since the emulator does not have an H100's payloads for those.
func withOneNaN(typ string, bits uint64) uint64 {
	if typ == "f64" && math.IsNaN(math.Float64frombits(bits)) {
		return math.MaxInt64
	}
	return bits
}
