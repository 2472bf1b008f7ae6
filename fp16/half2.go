package fp16

// Half2 is a pair of halves, as in CUDA. Its operations work on each by itself.
type Half2 struct{ X, Y Half }

// Half2FromFloat32 returns the pair nearest to x and y.
func Half2FromFloat32(x, y float32) Half2 { return Half2{FromFloat32(x), FromFloat32(y)} }

// Half2FromBits returns the pair with X in the low 16 bits and Y in the high.
func Half2FromBits(bits uint32) Half2 {
	return Half2{FromBits(uint16(bits)), FromBits(uint16(bits >> 16))}
}

// Bits returns X in the low 16 bits and Y in the high.
func (a Half2) Bits() uint32 { return uint32(a.X.Bits()) | uint32(a.Y.Bits())<<16 }

// Float32 returns the two values.
func (a Half2) Float32() (x, y float32) { return a.X.Float32(), a.Y.Float32() }

// Swap returns the pair in the other order.
func (a Half2) Swap() Half2 { return Half2{a.Y, a.X} }

// Add is [Half.Add] for each of the pair.
func (a Half2) Add(b Half2) Half2 { return Half2{a.X.Add(b.X), a.Y.Add(b.Y)} }

// Sub is [Half.Sub] for each of the pair.
func (a Half2) Sub(b Half2) Half2 { return Half2{a.X.Sub(b.X), a.Y.Sub(b.Y)} }

// Mul is [Half.Mul] for each of the pair.
func (a Half2) Mul(b Half2) Half2 { return Half2{a.X.Mul(b.X), a.Y.Mul(b.Y)} }

// Div is [Half.Div] for each of the pair.
func (a Half2) Div(b Half2) Half2 { return Half2{a.X.Div(b.X), a.Y.Div(b.Y)} }

// FMA is [Half.FMA] for each of the pair.
func (a Half2) FMA(b, c Half2) Half2 { return Half2{a.X.FMA(b.X, c.X), a.Y.FMA(b.Y, c.Y)} }

// AddSat is [Half.AddSat] for each of the pair.
func (a Half2) AddSat(b Half2) Half2 { return Half2{a.X.AddSat(b.X), a.Y.AddSat(b.Y)} }

// SubSat is [Half.SubSat] for each of the pair.
func (a Half2) SubSat(b Half2) Half2 { return Half2{a.X.SubSat(b.X), a.Y.SubSat(b.Y)} }

// MulSat is [Half.MulSat] for each of the pair.
func (a Half2) MulSat(b Half2) Half2 { return Half2{a.X.MulSat(b.X), a.Y.MulSat(b.Y)} }

// FMASat is [Half.FMASat] for each of the pair.
func (a Half2) FMASat(b, c Half2) Half2 { return Half2{a.X.FMASat(b.X, c.X), a.Y.FMASat(b.Y, c.Y)} }

// FMARelu is [Half.FMARelu] for each of the pair.
func (a Half2) FMARelu(b, c Half2) Half2 { return Half2{a.X.FMARelu(b.X, c.X), a.Y.FMARelu(b.Y, c.Y)} }

// Neg is [Half.Neg] for each of the pair.
func (a Half2) Neg() Half2 { return Half2{a.X.Neg(), a.Y.Neg()} }

// Abs is [Half.Abs] for each of the pair.
func (a Half2) Abs() Half2 { return Half2{a.X.Abs(), a.Y.Abs()} }

// Min is [Half.Min] for each of the pair.
func (a Half2) Min(b Half2) Half2 { return Half2{a.X.Min(b.X), a.Y.Min(b.Y)} }

// Max is [Half.Max] for each of the pair.
func (a Half2) Max(b Half2) Half2 { return Half2{a.X.Max(b.X), a.Y.Max(b.Y)} }
