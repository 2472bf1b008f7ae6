package ptx_test

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// Any change to the operands needs a new recording.

const (
	rowCount = 2048
	warpSize = 32
)

// domain is where the operands of a type come from.
type domain struct {
	edges  []uint64
	random func(r *rand.Rand) uint64
}

var domains = map[string]domain{
	"f16":    floats(5, 10),
	"bf16":   floats(8, 7),
	"f32":    floats(8, 23),
	"f64":    floats(11, 52),
	"f16x2":  pairs(floats(5, 10)),
	"bf16x2": pairs(floats(8, 7)),
	"u16x2":  pairs(integers(16)),
	"s16x2":  pairs(integers(16)),

	"pred": between(0, 1),
	"lane": between(0, 31),
	"step": between(-33, 33),
	"byte": {[]uint64{0, 1, 7, 8, 16, 31, 32, 33, 63, 64, 65, 128, 255}, between(0, 70).random},
	"count": {
		[]uint64{0, 1, 7, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 257, 1 << 16, 1<<16 + 1, 1 << 31, 1<<32 - 1},
		between(0, 70).random,
	},
}

func domainOf(typ string) domain {
	if d, ok := domains[typ]; ok {
		return d
	}
	return integers(width(typ))
}

func pick[T any](r *rand.Rand, list ...T) T { return list[r.IntN(len(list))] }

func (d domain) draw(r *rand.Rand) uint64 {
	if r.IntN(4) == 0 {
		return pick(r, d.edges...)
	}
	return d.random(r)
}

func between(least, most int) domain {
	return domain{
		[]uint64{uint64(least), uint64(most)},
		func(r *rand.Rand) uint64 { return uint64(least + r.IntN(most-least+1)) },
	}
}

// lowBits returns random ones. Often the lower of them are all the same, or nearly, which makes ties and carries.
func lowBits(r *rand.Rand, count int) uint64 {
	x := r.Uint64()
	if r.IntN(2) == 0 {
		x = x<<r.IntN(count+1) + uint64(pick(r, 0, 0, 0, 1, -1))
	}
	return x & (1<<count - 1)
}

func integers(bits int) domain {
	edges := []uint64{0, 1, 2, 3, 1<<64 - 1, 1<<64 - 2}
	for _, place := range []int{7, 8, 15, 16, 23, 24, 31, 32, 63} {
		if place < bits {
			edges = append(edges, 1<<place-1, 1<<place, ^uint64(1<<place-1))
		}
	}
	return domain{edges, func(r *rand.Rand) uint64 {
		x := lowBits(r, pick(r, bits, 1+r.IntN(bits)))
		return pick(r, x, -x)
	}}
}

func floats(exponentBits, fractionBits int) domain {
	sign, least := uint64(1)<<(exponentBits+fractionBits), uint64(1)<<fractionBits
	bias := 1<<(exponentBits-1) - 1
	one, infinity := uint64(bias)*least, sign-least
	var edges []uint64
	for _, size := range []uint64{
		0, 1, least - 1, least, least + 1, 2*least - 1, one - least, one - 2, one - 1, one, one + 1, one + least/2, one + least,
		infinity - 1, infinity, infinity + 1, infinity + least/2 + 5,
	} {
		edges = append(edges, size, sign|size)
	}
	return domain{edges, func(r *rand.Rand) uint64 {
		// These are the limits of the integers, and of this and the narrower floats.
		limit := pick(r, 7, 8, 15, 16, 31, 32, 63, 64, 127, -14, -24, -126, -133, -149, bias, -bias, bias/2, -bias/2)
		exponent := pick(r, r.IntN(7)-3, r.IntN(7)-3, r.IntN(29)-14, limit-r.IntN(2), limit+r.IntN(5)-2, r.IntN(2*bias)-bias)
		exponent = min(max(exponent, -bias), bias)
		return pick(r, 0, sign) | uint64(exponent+bias)*least | lowBits(r, fractionBits)
	}}
}

func pairs(half domain) domain {
	var edges []uint64
	for i, low := range half.edges {
		edges = append(edges, half.edges[(i+5)%len(half.edges)]<<16|low&0xFFFF)
	}
	return domain{edges, func(r *rand.Rand) uint64 { return half.draw(r)<<16 | half.draw(r)&0xFFFF }}
}

// operandsOf returns rows of some types. The first rows cross the edges of the first two.
func operandsOf(types []string, isCollective bool) []uint64 {
	r := rand.New(rand.NewPCG(1, 2))
	columns := make([][]uint64, len(types))
	stride, crossed := 1, 1
	for _, typ := range types[:min(len(types), 2)] {
		crossed *= len(domainOf(typ).edges)
	}
	for i, typ := range types {
		d := domainOf(typ)
		columns[i] = make([]uint64, rowCount)
		for row := range rowCount {
			var x uint64
			switch {
			case i < 2 && row < crossed:
				x = d.edges[row/stride%len(d.edges)]
			case i > 0 && typ == types[i-1] && typ != "byte" && typ != "pred" && r.IntN(8) == 0: // near the last, or its negative
				x = columns[i-1][row] ^ pick[uint64](r, 0, 1) ^ pick[uint64](r, 0, 1<<(width(typ)-1))
			default:
				x = d.draw(r)
			}
			x &= 1<<width(typ) - 1
			if x == 0 && strings.HasPrefix(typ, "divisor") { // that would be a fault
				x = 5
			}
			columns[i][row] = x
		}
		stride *= len(d.edges)
		if typ == "team" {
			splitWarps(r, columns[i])
		} else if isCollective {
			repeatInWarps(r, columns[i])
		}
	}
	var rows []uint64
	for row := range rowCount {
		for _, column := range columns {
			rows = append(rows, column[row])
		}
	}
	return rows
}

// splitWarps gives each lane the mask of one of the two teams of its warp.
func splitWarps(r *rand.Rand, column []uint64) {
	for warp := range slices.Chunk(column, warpSize) {
		teams := uint32(integers(32).draw(r))
		for lane := range warp {
			warp[lane] = uint64(teams)
			if teams>>lane&1 == 0 {
				warp[lane] = uint64(^teams)
			}
		}
	}
}

// repeatInWarps leaves some warps with few values, or only one.
func repeatInWarps(r *rand.Rand, column []uint64) {
	for warp := range slices.Chunk(column, warpSize) {
		kept := pick(r, 1, 2, 5, warpSize)
		for lane := kept; lane < warpSize; lane++ {
			warp[lane] = warp[r.IntN(kept)]
		}
	}
}
