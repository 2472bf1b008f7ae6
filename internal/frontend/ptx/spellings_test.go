package ptx_test

import "strings"

// table has the instructions that are tested. Braces expand as in a shell, and $NAME as in [shorthands].
//
// An operand is a literal, or the type of a register of its own: T is the instruction's last type, D its first,
// and W twice as wide as T. Those before the first comma are results. One in brackets is a cell of memory,
// whose last value is a result too.
const table = `
{add,sub,min,max}.$int T,T,T
{add,sub}.sat.s32 T,T,T
{add,min,max}.{u,s}16x2 T,T,T
{min,max}.relu.{s32,s16x2} T,T,T
{neg,abs}.s{16,32,64} T,T
mul.{lo,hi}.$int T,T,T
mad.{lo,hi}.$int T,T,T,T
mul.wide.{u,s}{16,32} W,T,T
mad.wide.{u,s}{16,32} W,T,T,W
mul24.{lo,hi}.{u,s}32 T,T,T
mad24.{lo,hi}.{u,s}32 T,T,T,T
{mad,mad24}.hi.sat.s32 T,T,T,T
{div,rem}.$int T,T,divisor
{div,rem}.{u,s}{32,64} T,T,{7,16,-1}
sad.$int T,T,T,T
{dp4a,dp2a.lo,dp2a.hi}.{u,s}32.{u,s}32 T,T,T,T
v{add,sub,min,max,absdiff,avrg}{2,4}.{u32.u32.u32,s32.s32.s32,u32.s32.u32,s32.u32.s32}{,.sat,.add} T,T,T,T
vset{2,4}.{u32.u32,s32.s32,u32.s32}.$order{,.add} T,T,T,T

add.cc.$wide T,T,T; addc.u32 T,0,0
sub.cc.$wide T,T,T; subc.u32 T,0,0
mad.{lo,hi}.cc.$wide T,T,T,T; addc.u32 T,0,0
add.cc.u32 T,T,-2; addc{,.cc}.$wide T,T,T; addc.u32 T,0,0
sub.cc.u32 T,T,2; subc{,.cc}.$wide T,T,T; subc.u32 T,0,0
add.cc.u32 T,T,-2; madc.{lo,hi}{,.cc}.$wide T,T,T,T; addc.u32 T,0,0
add.cc.u{32,64} T,T,T; subc.u32 T,0,0
sub.cc.u{32,64} T,T,T; addc.u32 T,0,0

{and,or,xor}.{pred,$bits} T,T,T
{not,mov}.{pred,$bits} T,T
cnot.$bits T,T
lop3.b32 T,T,T,T,{0,1,0x1B,0x3C,0x80,0x96,0xCA,0xE8,0xF0,0xFE,0xFF}
shl.$bits T,T,count
shr.{$bits,$int} T,T,count
{shl.b,shr.u,shr.s}{16,32,64} T,T,{5,32,70}
shf.{l,r}.{wrap,clamp}.b32 T,T,T,count
{popc,clz}.b{32,64} u32,T
brev.b{32,64} T,T
bfind{,.shiftamt}.$wide u32,T
fns.b32 T,T,lane,step
bfe.$wide T,T,byte,byte
bfi.b{32,64} T,T,T,byte,byte
bfe.$wide T,T,count,count
bfi.b{32,64} T,T,T,count,count
bmsk.{wrap,clamp}.b32 T,count,count
szext.{wrap,clamp}.{u,s}32 T,T,count
prmt.b32{,.f4e,.b4e,.rc8,.ecl,.ecr,.rc16} T,T,T,T

{add,sub,mul}{,$round}{$ftz{,.sat}.f32,.f64} T,T,T
{add,sub,mul}{,.rn}{$ftz{,.sat}.$f16,.$bf16} T,T,T
{fma,mad}$round{$ftz{,.sat}.f32,.f64} T,T,T,T
fma.rn{$ftz{,.sat,.relu}.$f16,{,.relu}.$bf16} T,T,T,T
div$round{$ftz.f32,.f64} T,T,T
{rcp,sqrt}$round{$ftz.f32,.f64} T,T
{neg,abs}{$ftz.{f32,$f16},.f64,.$bf16} T,T
{min,max}{$ftz{,.NaN}{,.xorsign.abs}.{f32,$f16},{,.NaN}{,.xorsign.abs}.$bf16,.f64} T,T,T
copysign.f{32,64} T,T,T
{add,mul,min,max,div.rn}$ftz.f32 T,T,{0f00000000,0f80000000,0f3F800000,0fBF800000}

{rcp,sqrt,rsqrt,ex2,lg2,sin,cos}.approx$ftz.f32 T,T
div.{approx,full}$ftz.f32 T,T,T
div.{approx,full}$ftz.f32 T,T,{0f42040000,0f3F800000,0f00000000,0f00000100,0f7F000000}
div.{approx,full}$ftz.f32 T,0f3F800000,T
{rcp,sqrt,rsqrt,ex2,lg2,sin,cos}.approx$ftz.f32 T,{0f40A00000,0fC3020000,0f00000100}
tanh.approx.{f32,$f16,$bf16} T,T
ex2.approx.{$f16,ftz.$bf16} T,T
{rcp.approx.ftz,rsqrt.approx$ftz}.f64 T,T

setp.$order.$int pred,T,T
setp.{lo,ls,hi,hs}.u{16,32,64} pred,T,T
setp.{eq,ne}.$bits pred,T,T
setp.$relation{$ftz.{f32,f16},.f64,.bf16} pred,T,T
setp.$relation{$ftz.f16x2,.bf16x2} pred|pred,T,T
setp.lt{,u}.f32 pred|pred,T,T
setp.lt.{and,or,xor}.{s32,f32,f16x2} pred|pred,T,T,{,!}pred
set.$relation.{u32.f32,f32.f64,f16.f16,f16x2.f16x2,bf16x2.bf16x2} D,T,T
set.gt.{u32,s32,f32,f16,bf16}.$int D,T,T
set.lt.{{s32,f16,bf16}.{f32,f64},u32.f64,f32.f32} D,T,T
set.eq.{u32,f32}.$bits D,T,T
set.lt.{{u,s}{16,32}.{f16,bf16},{u,s}32.{f16x2,bf16x2},bf16.f16} D,T,T
set.lt.ftz.{{u32,f32,f16}.f32,{u16,u32,f16}.f16,{u32,f16x2}.f16x2} D,T,T
set.lt.{and,or,xor}.{u32.s32,f32.f32,f16x2.f16x2} D,T,T,{,!}pred
testp.{finite,infinite,number,notanumber,normal,subnormal}.f{32,64} pred,T
selp.{$bits,$int,f32,f64} T,T,T,pred
slct{.{$bits,s32,f32,f64}.{s32,f32},.ftz.{b32,f32}.f32} D,D,D,T

cvt.$any.$any D,T
cvt.sat.{u8.{s8,$int},s8.{u8,$int},u16.{s8,s16,$wide},s16.{u16,$wide},u32.{s8,s16,s32,u64,s64},s32.{u32,u64,s64},u64.s{8,16,32,64},s64.u64} D,T
cvt$round.{f{16,32,64}.$any,bf16.$int} D,T
cvt.rn{.sat.{f16,f32,f64},.ftz.f32}.{s32,u64} D,T
cvt$whole.{$any.f{16,32,64},$int.bf16} D,T
cvt$whole.ftz.{s16,$wide}.f32 D,T
cvt.rzi.sat.{u8,s32,u64}.{f16,f32,f64} D,T
cvt{,$whole}{$ftz{,.sat}.f32.f32,{,.sat}.{f16.f16,f64.f64},.bf16.bf16} D,T
cvt$round{$ftz{,.sat}.{f16.f32,f32.f64},{,.sat}.f16.f64,$ftz.bf16.f32,.bf16.f64,.bf16.f16,.f16.bf16} D,T
cvt{$ftz{,.sat}.{f32.f16,f64.f32},{,.sat}.f64.f16,$ftz.f32.bf16,.f64.bf16,.bf16.f16,.f16.bf16} D,T
cvt.{rn,rz}{.relu,.satfinite,.relu.satfinite}.{f16,bf16}.f32 D,T
cvt.{rn,rz}{,.relu}{,.satfinite}.{f16x2,bf16x2}.f32 D,T,T
cvt.{rna{,.satfinite},{rn,rz}{,.relu}}.tf32.f32 D,T
cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f32 D,T,T
cvt.rn.satfinite{,.relu}.{e4m3x2,e5m2x2}.f16x2 D,T
cvt.rn{,.relu}.f16x2.{e4m3x2,e5m2x2} D,T

shfl.sync.{idx,up,down,bfly}.b32 T{,|pred},T,count,T,-1
shfl.sync.{idx,up,down,bfly}.b32 T|pred,T,lane,{0,31,0x1800,0x181F},-1
vote.sync.{all.pred,any.pred,uni.pred,ballot.b32} T,{,!}pred,{-1,team}
match.any.sync.b{32,64} u32,T,{-1,team}
match.all.sync.b{32,64} u32{,|pred},T,{-1,team}
redux.sync.{{add,min,max}.{u,s}32,{and,or,xor}.b32} T,T,{-1,team}
elect.sync u32|pred,-1
{,@pred }activemask.b32 T

atom.{global,shared}.{$update,exch.b{32,64}} T,[T],T
atom.{global,shared}.cas.$bits T,[T],T,T
red.{global,shared}.$update [T],T
atom{,.relaxed.cta,.acquire.gpu,.release.sys,.acq_rel.gpu}.add.{u32,f32} T,[T],T
`

var shorthands = strings.NewReplacer(
	"$any", "{u,s}{8,16,32,64}",
	"$int", "{u,s}{16,32,64}",
	"$wide", "{u,s}{32,64}",
	"$bits", "b{16,32,64}",
	"$f16", "f16{,x2}",
	"$bf16", "bf16{,x2}",
	"$ftz", "{,.ftz}",
	"$round", ".{rn,rz,rm,rp}",
	"$whole", ".{rni,rzi,rmi,rpi}",
	"$order", "{eq,ne,lt,le,gt,ge}",
	"$relation", "{{eq,ne,lt,le,gt,ge}{,u},num,nan}",
	"$update", "{add.{u32,s32,u64,f32,f64,noftz.{f16,bf16}{,x2}},{inc,dec}.u32,{min,max}.{u,s}{32,64},{and,or,xor}.b{32,64}}",
)

func spellings() (list []string) {
	for line := range strings.SplitSeq(shorthands.Replace(table), "\n") {
		if line != "" {
			list = append(list, expand(line)...)
		}
	}
	return list
}

// expand returns the text with each choice of what is in its braces.
func expand(text string) (list []string) {
	before, rest, ok := strings.Cut(text, "{")
	if !ok {
		return []string{text}
	}
	var choices []string
	start, end := 0, 0
	for depth := 1; depth > 0; end++ {
		switch rest[end] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 || depth == 1 && rest[end] == ',' {
			choices = append(choices, rest[start:end])
			start = end + 1
		}
	}
	for _, choice := range choices {
		list = append(list, expand(before+choice+rest[end:])...)
	}
	return list
}
